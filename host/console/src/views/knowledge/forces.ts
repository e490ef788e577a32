import {
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";
import type { Picture } from "./picture";

/** One that the viewer has dragged is pinned. */
export type Places = Map<string, { x: number; y: number; isPinned?: boolean }>;

type Body = SimulationNodeDatum & { ref: string };

const TICKS = 200;
/** Half the width of a label. */
const ROOM = 60;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The layout has to be made again only when this changes. */
export const shapeOf = ({ things, relations }: Picture) =>
  [...things.map(({ ref }) => ref), ...relations.map(({ id }) => id)].sort().join("\n");

/** Each node starts where it was, or else beside a neighbour, so that the picture stays familiar as it grows. */
export function place({ things, relations }: Picture, known: Places): Places {
  const bodies = things.map(({ ref }, index): Body => {
    const own = known.get(ref);
    if (own) return own.isPinned ? { ref, fx: own.x, fy: own.y } : { ref, x: own.x, y: own.y };
    const neighbours = relations.flatMap(({ source, target }) =>
      source === ref ? [target] : target === ref ? [source] : [],
    );
    const near = neighbours.map((other) => known.get(other)).find(Boolean);
    const angle = index * GOLDEN_ANGLE;
    return near ? { ref, x: near.x + ROOM * Math.cos(angle), y: near.y + ROOM * Math.sin(angle) } : { ref };
  });
  const links = relations.map(({ source, target }) => ({ source, target }));
  const simulation = forceSimulation(bodies)
    .force(
      "links",
      forceLink<Body, (typeof links)[number]>(links)
        .id(({ ref }) => ref)
        .distance(2.2 * ROOM),
    )
    .force("apart", forceManyBody().strength(-900))
    .force("x", forceX().strength(0.05))
    .force("y", forceY().strength(0.08))
    .stop();
  // Nodes that could not pass through each other at first would stay tangled.
  simulation
    .tick(TICKS / 2)
    .force("room", forceCollide(ROOM))
    .tick(TICKS / 2);
  return new Map(bodies.map(({ ref, x = 0, y = 0, fx }) => [ref, { x, y, isPinned: fx != null }]));
}
