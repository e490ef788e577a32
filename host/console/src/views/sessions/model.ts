import type { Entry } from "../../api/ledger";
import { touches } from "../../api/ledger";
import type { Result, tb } from "../../api/tb";

type Location = Result<typeof tb.thought.graph.locate>;

export type Session = Location["session"];
export type Located = NonNullable<Location["found"]>;
export type Thought = Located["node"];
export type Spot = Thought["spot"];
export type ThoughtType = Thought["thoughtType"];
export type Kind = Thought["kind"];
export type Fork = Result<typeof tb.thought.graph.forks>["forks"][number];

/** A branch's id is never empty. */
export const MAIN = "";

export const chainOf = (spot: Spot) => spot.branchId ?? MAIN;

export const labelOf = ({ branchId, number }: Pick<Spot, "branchId" | "number">) =>
  branchId === null ? `#${number}` : `${branchId} #${number}`;

/** A test of entries, so that work in other sessions costs this one nothing. */
export const concerns =
  (sessionId: string, collection = "thought/") =>
  (entry: Entry) =>
    entry.changes && entry.operations.every(({ component }) => component)
      ? entry.changes.some((change) => change.collection.startsWith(collection) && change.key.startsWith(sessionId))
      : touches(entry, "thought");
