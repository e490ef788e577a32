// The graph's lines. They are drawn from the lanes, since a link's other end is often not loaded.

import { ViewportPortal } from "@xyflow/react";
import { CARD, corner, cornerOf, type Lane, type Lanes, PITCH, type Point } from "./lanes";
import { LINKS } from "./looks";
import type { Kind, Spot, Thought } from "./model";

const GAP = PITCH.y - CARD.height;
const BEND = 10;
const MIDDLE = CARD.width / 2;

const spine = ({ x, y }: Point) => `M${x + MIDDLE} ${y}v${-GAP}`;

/** Runs between two rows, so that it crosses no card. */
function forkLine(parent: Point, first: Point) {
  const side = Math.sign(first.x - parent.x);
  const across = first.x - parent.x - 2 * side * BEND;
  const [out, down] = [`q0 ${BEND} ${side * BEND} ${BEND}`, `q${side * BEND} 0 ${side * BEND} ${BEND}`];
  return `M${parent.x + MIDDLE} ${first.y - GAP}${out}h${across}${down}V${first.y}`;
}

/** Runs between two columns: critiques on the right of a chain, the others on its left. */
function arc(kind: Kind, from: Point, to: Point) {
  const side = Math.sign(from.x - to.x) || (kind === "critique" ? 1 : -1);
  const edge = ({ x }: Point, side: number) => x + MIDDLE + side * MIDDLE;
  const [start, end] = [edge(from, from.x === to.x ? side : -side), edge(to, side)];
  const [y1, y2, rail] = [
    from.y + CARD.height / 2 - 8,
    to.y + CARD.height / 2 + 8,
    end + side * (kind === "backward" ? 16 : 24),
  ];
  const [rise, approach] = [Math.sign(y2 - y1) * 8, Math.sign(rail - start) * 8];
  return {
    line: `M${start} ${y1}H${rail - approach}Q${rail} ${y1} ${rail} ${y1 + rise}V${y2 - rise}Q${rail} ${y2} ${rail - side * 8} ${y2}H${end + side * 6}`,
    head: `M${end + side} ${y2}l${side * 8} -4.5v9z`,
  };
}

interface Props {
  lanes: Lanes;
  /** The branches whose fork is in sight. */
  branches: Lane[];
  thoughts: Thought[];
  /** The last position that the replay has come to. */
  step: number;
}

export function Links({ lanes, branches, thoughts, step }: Props) {
  const links = new Map<string, { kind: Kind; from: Spot; to: Spot }>();
  for (const { spot, responses } of thoughts) {
    for (const response of responses.filter(({ position }) => position <= step)) {
      links.set(response.spot.id, { kind: response.kind, from: response.spot, to: spot });
    }
  }
  // A revision of a revision is also among the original's responses, and its own target is the truer.
  for (const { spot, kind, target } of thoughts) if (target) links.set(spot.id, { kind, from: spot, to: target });

  const spines = thoughts.flatMap(({ spot }) => (spot.row > 0 && cornerOf(lanes, spot)) || []).map(spine);
  const forks = branches.flatMap((lane) => {
    const parent = cornerOf(lanes, lane.fork?.parent);
    return parent ? forkLine(parent, corner(lane, 0)) : [];
  });
  return (
    <ViewportPortal>
      <svg className="sessions-links" aria-hidden>
        <path className="sessions-forks" d={forks.join("")} />
        <path d={spines.join("")} />
        {[...links].map(([id, { kind, from, to }]) => {
          const [start, end] = [cornerOf(lanes, from), cornerOf(lanes, to)];
          if (!start || !end) return null;
          const { line, head } = arc(kind, start, end);
          return (
            <g key={id} data-link={kind} data-tone={LINKS[kind]?.tone}>
              <path d={line} />
              <path d={head} />
            </g>
          );
        })}
      </svg>
    </ViewportPortal>
  );
}
