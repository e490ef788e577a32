// What the hub's tabs and panels share.

import { Telescope } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useMemo } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { type Entry, touches } from "../../api/ledger";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { useParameter } from "../../ui/hooks";
import { type Label } from "./model";

const Names = createContext(new Map<string, string>());

export function WithNames({ children }: { children: ReactNode }) {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = usePages(
    tb.hub.agent.list,
    { limit: 1000 },
    nextPage,
    {
      follows: ({ changes }) => changes?.some(({ collection }) => collection === "hub/agents") ?? true,
    },
  );
  useEffect(() => {
    if (hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [hasNextPage, isFetching, error, fetchNextPage]);
  const names = useMemo(
    () => new Map(data?.pages.flatMap(({ agents }) => agents).map(({ id, name }) => [id, name])),
    [data],
  );
  return <Names value={names}>{children}</Names>;
}

export function Persona({ id }: { id: string }) {
  return <Who name={useContext(Names).get(id) ?? id} />;
}

export const Labelled = ({ label }: { label: Label }) => <Badge tone={label.tone}>{label.name}</Badge>;

/** The problem or the proposal whose panel is open. */
export function useSelection() {
  const [problem, setProblem] = useParameter("problem");
  const [proposal, setProposal] = useParameter("proposal");
  function select({ problem = "", proposal = "" }) {
    setProblem(problem);
    setProposal(proposal);
  }
  return { problem, proposal, select };
}

export function ProblemLink({ id }: { id: string }) {
  const { select } = useSelection();
  const { data } = useRead(tb.hub.problem.get, { problemId: id }, { follows: rewords(id) });
  return (
    <button className="hub-link truncate" onClick={() => select({ problem: id })}>
      {data?.title ?? "…"}
    </button>
  );
}

/** A page can name many problems, and few entries change a title. */
const rewords = (id: string) => (entry: Entry) =>
  entry.changes && !entry.extensions?.redaction
    ? entry.changes.some(({ collection, key }) => collection === "hub/wordings" && key.includes(id))
    : touches(entry, "hub");

export function ThoughtLink({ id }: { id: string }) {
  const [session = "", ...place] = id.split(":");
  const number = place.pop();
  return (
    <Link className="hub-thought" href={path`/sessions/${session}?thought=${id}`}>
      <Telescope aria-hidden />
      <span className="truncate">{`${words("Thought", "思考")} ${place.join(":")} #${number}`}</span>
    </Link>
  );
}

export const EntryLink = ({ seq }: { seq: number | string }) => <Link href={path`/ledger/${seq}`}>#{seq}</Link>;
