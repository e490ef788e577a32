// Loads the rows that are in sight, and the forks.

import { useQueries } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { nextPage } from "../../api/pages";
import { settings, usePages } from "../../api/reads";
import { call, nameOf, tb } from "../../api/tb";
import { isInSight, type Lanes, type Sight } from "./lanes";
import { concerns, type Thought } from "./model";

const WINDOW_ROWS = 25;
/** Rows beyond the sight that are asked for, so that a pan finds them there. */
const AHEAD = 10;
const KEPT_MS = 30_000;

const combine = (reads: { data?: Thought[]; error: Error | null }[]) => ({
  thoughts: reads.flatMap(({ data }) => data ?? []),
  error: reads.find(({ error }) => error)?.error,
});

function windowsIn(sight: Sight, lanes: Lanes, sessionId: string) {
  const near = { ...sight, top: sight.top - AHEAD, bottom: sight.bottom + AHEAD };
  return [...lanes.values()]
    .filter((lane) => lane.isOpen && isInSight(lane, lane.fork ? sight : near))
    .flatMap(({ chain, top, rows }) => {
      const first = Math.floor(Math.max(0, near.top - top) / WINDOW_ROWS);
      const last = Math.floor(Math.min(rows - 1, near.bottom - top) / WINDOW_ROWS);
      const starts = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * WINDOW_ROWS);
      return starts.map((start) => ({ sessionId, branchId: chain, start, limit: WINDOW_ROWS }));
    });
}

/** With no sight, it loads nothing yet. */
export function useThoughtsInSight(sessionId: string, lanes: Lanes, sight: Sight | null) {
  const windows = sight ? windowsIn(sight, lanes, sessionId) : [];
  const operation = nameOf(tb.thought.graph.rows);
  const queries = windows.map((args) => ({
    ...settings({ follows: concerns(sessionId) }),
    queryKey: [operation, args],
    queryFn: ({ signal }: { signal: AbortSignal }) => call<Thought[]>(operation, args, signal),
    placeholderData: undefined,
    staleTime: Infinity,
    gcTime: KEPT_MS,
  }));
  return useQueries({ queries, combine });
}

export function useForks(sessionId: string) {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = usePages(
    tb.thought.graph.forks,
    { sessionId, limit: 1000 },
    nextPage,
    { follows: concerns(sessionId, "thought/branches") },
  );
  useEffect(() => {
    if (hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [hasNextPage, isFetching, error, fetchNextPage]);
  return { forks: useMemo(() => data?.pages.flatMap(({ forks }) => forks) ?? [], [data]), error };
}
