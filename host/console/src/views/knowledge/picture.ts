// The part of the graph that is drawn. It is made of bounded walks, so the size of the whole does not matter.

import { useQuery } from "@tanstack/react-query";
import { ApiError } from "../../api/http";
import { settings } from "../../api/reads";
import { type Args, call, nameOf, type Result, tb } from "../../api/tb";
import { words } from "../../language";
import { type Tone, toneOf } from "../../ui/tone";

type Walk = Args<typeof tb.knowledge.graph.traverse>;
type Subgraph = Result<typeof tb.knowledge.graph.traverse>;
export type Thing = Subgraph["nodes"][number];
export type Relation = Subgraph["relations"][number];

export interface Picture {
  /** Pictures with the same origin grow from one another. */
  origin: string;
  things: Thing[];
  relations: Relation[];
  /** Those that were expanded, and whether all of their neighbours are drawn. */
  isWhole: Map<string, boolean>;
  isFull: boolean;
}

export const MOST_DRAWN = 300;
/** What each expansion of a node adds. */
const NEIGHBOURS = 25;
const OVERVIEW = { seeds: 8, maxDepth: 2, maxNodes: 20 };

const kindNames = words(
  { entity: "Entity", problem: "Problem", proposal: "Proposal", thought: "Thought" },
  { entity: "实体", problem: "问题", proposal: "提案", thought: "思考" },
);

export const typeOf = (thing: Thing) => thing.type ?? kindNames[thing.kind];

const TYPE_TONES: Tone[] = ["accent", "teal", "warning", "pink", "success", "info", "violet", "danger"];

/** The commonest types get a colour each, which a hash of their names would not give them. */
export function tonesFor(commonestFirst: string[]): (type: string) => Tone {
  const chosen = commonestFirst.slice(0, TYPE_TONES.length).sort();
  return (type) => TYPE_TONES[chosen.indexOf(type)] ?? (commonestFirst.includes(type) ? toneOf(type) : "neutral");
}

async function walk(request: Walk, signal: AbortSignal): Promise<Subgraph> {
  try {
    return await call(nameOf(tb.knowledge.graph.traverse), request, signal);
  } catch (error) {
    // What has been deleted leaves the picture.
    if (error instanceof ApiError && error.code === "not-found") return { nodes: [], relations: [], truncated: false };
    throw error;
  }
}

async function draw(seeds: string[], expanded: string[], signal: AbortSignal): Promise<Omit<Picture, "origin">> {
  const [things, relations] = [new Map<string, Thing>(), new Map<string, Relation>()];
  const isWhole = new Map<string, boolean>();
  const times = (ref: string) => expanded.filter((other) => other === ref).length;
  const walks = [
    ...seeds.map((start) => ({ start, maxDepth: OVERVIEW.maxDepth, maxNodes: OVERVIEW.maxNodes })),
    ...[...new Set(expanded)].map((start) => ({
      start,
      maxDepth: 1,
      maxNodes: Math.min(1 + NEIGHBOURS * times(start), MOST_DRAWN),
    })),
  ];
  const reached = await Promise.all(walks.map(async (request) => ({ ...request, ...(await walk(request, signal)) })));
  for (const { start, maxDepth, nodes, relations: followed, truncated } of reached) {
    for (const thing of nodes) if (things.size < MOST_DRAWN) things.set(thing.ref, thing);
    for (const relation of followed) relations.set(relation.id, relation);
    if (maxDepth === 1) isWhole.set(start, !truncated && nodes.every(({ ref }) => things.has(ref)));
  }
  const joined = [...relations.values()].filter(({ source, target }) => things.has(source) && things.has(target));
  return { things: [...things.values()], relations: joined, isWhole, isFull: things.size === MOST_DRAWN };
}

/** What is around `start`, or else around the first of `listed`. A node is in `expanded` once for each expansion. */
export function usePicture(start: string, listed: string[] | undefined, expanded: string[]) {
  const [seeds, opened] = start ? [[], [start, ...expanded]] : [listed?.slice(0, OVERVIEW.seeds), expanded];
  return useQuery<Picture>({
    queryKey: ["knowledge picture", start, seeds, opened],
    queryFn: async ({ signal }) => ({ origin: start, ...(await draw(seeds ?? [], opened, signal)) }),
    enabled: seeds !== undefined,
    ...settings({ follows: ["knowledge"], keepsLast: true }),
  });
}
