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

export type Places = Map<string, { x: number; y: number }>;

type Body = SimulationNodeDatum & { ref: string };

const TICKS = 200;
/** Half the width of a label. */
const ROOM = 58;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Finds room for what is new. What has a place keeps it, so that nothing jumps from under the pointer. */
export function place({ things, relations }: Picture, known: Places): Places {
  if (things.every(({ ref }) => known.has(ref))) return known;
  const bodies = things.map(({ ref }, index): Body => {
    const own = known.get(ref);
    if (own) return { ref, fx: own.x, fy: own.y };
    const neighbours = relations.flatMap(({ source, target }) =>
      source === ref ? [target] : target === ref ? [source] : [],
    );
    const near = neighbours.map((other) => known.get(other)).find(Boolean);
    const angle = index * GOLDEN_ANGLE;
    return near ? { ref, x: near.x + ROOM * Math.cos(angle), y: near.y + ROOM * Math.sin(angle) } : { ref };
  });
  const links = relations.map(({ source, target }) => ({ source, target }));
  forceSimulation(bodies)
    .force(
      "links",
      forceLink<Body, (typeof links)[number]>(links)
        .id(({ ref }) => ref)
        .distance(2.1 * ROOM),
    )
    .force("apart", forceManyBody().strength(-650))
    .force("room", forceCollide(ROOM))
    .force("x", forceX().strength(0.06))
    .force("y", forceY().strength(0.08))
    .stop()
    .tick(TICKS);
  return new Map(bodies.map(({ ref, x = 0, y = 0 }) => [ref, { x, y }]));
}
