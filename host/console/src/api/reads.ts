// Reads that stay up to date: each is made again when a ledger entry may have changed its answer.

import {
  type InfiniteData,
  keepPreviousData,
  type Query,
  QueryClient,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { ApiError, get } from "./http";
import { type Entry, onEntry, touches } from "./ledger";
import { type Args, call, nameOf, type Operation, type Result } from "./tb";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: { isChangedBy?: (entry: Entry) => boolean };
  }
}

/** So that a busy project does not keep the server busier still. */
const REST_MS = 150;

export interface ReadOptions {
  /** The plugins whose entries change the answer, or a test of entries. For an operation, the default is its own. */
  follows?: string[] | ((entry: Entry) => boolean);
  /** For what changes without an entry in this project, such as the state of an upstream server. */
  everyMs?: number;
  /** Shows the last answer while that for new arguments is on its way, as for a search box. */
  keepsLast?: boolean;
}

export const reads = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.isPassing,
    },
    mutations: { networkMode: "always" },
  },
});

/** Whether each read that is being refreshed has to be made once more. */
const refreshing = new Map<Query, boolean>();

async function refresh(query: Query) {
  const isUnderWay = refreshing.has(query);
  refreshing.set(query, true);
  if (isUnderWay) return;
  while (refreshing.get(query)) {
    // A read that had already begun may not have seen the entry.
    if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
    refreshing.set(query, false);
    await reads.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
    if (refreshing.get(query)) await new Promise((resume) => setTimeout(resume, REST_MS));
  }
  refreshing.delete(query);
}

onEntry((entry) => {
  for (const query of reads.getQueryCache().getAll()) {
    if (query.meta?.isChangedBy?.(entry)) void refresh(query);
  }
});

export function settings({ follows = [], everyMs, keepsLast }: ReadOptions) {
  const isChangedBy = Array.isArray(follows) ? (entry: Entry) => follows.some((name) => touches(entry, name)) : follows;
  return { meta: { isChangedBy }, refetchInterval: everyMs, placeholderData: keepsLast ? keepPreviousData : undefined };
}

const pluginOf = (operation: Operation) => nameOf(operation).split(".", 1);

/** With null for its arguments, it reads nothing yet. */
export function useRead<Op extends Operation>(operation: Op, args: Args<Op> | null, options: ReadOptions = {}) {
  return useQuery<Result<Op>>({
    queryKey: [nameOf(operation), args],
    queryFn: ({ signal }) => call(nameOf(operation), args, signal),
    enabled: args !== null,
    ...settings({ follows: pluginOf(operation), ...options }),
  });
}

/** A paged listing. `next` gives the arguments that differ for the page after one, or nothing after the last. */
export function usePages<Op extends Operation>(
  operation: Op,
  args: Args<Op> | null,
  next: (page: Result<Op>) => Partial<Args<Op>> | null | undefined,
  options: ReadOptions = {},
) {
  return useInfiniteQuery<Result<Op>, Error, InfiniteData<Result<Op>>, unknown[], Partial<Args<Op>>>({
    queryKey: [nameOf(operation), args, "pages"],
    queryFn: ({ signal, pageParam }) => call(nameOf(operation), Object.assign({}, args, pageParam), signal),
    initialPageParam: {},
    getNextPageParam: next,
    enabled: args !== null,
    ...settings({ follows: pluginOf(operation), ...options }),
  });
}

/** One of the console's own routes. With null for its address, it reads nothing yet. */
export function useRoute<T>(address: string | null, options: ReadOptions = {}) {
  return useQuery<T>({
    queryKey: [address],
    queryFn: ({ signal }) => get(address ?? "", signal),
    enabled: address !== null,
    ...settings(options),
  });
}
