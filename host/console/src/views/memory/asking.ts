// Reads of memory. Callers without a token have one memory between them, which a viewer who has signed in can see only
// by asking as they do. The server allows that for as long as it lets anyone in without a token.

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { send } from "../../api/http";
import { useMe } from "../../api/me";
import { settings } from "../../api/reads";
import { type Args, nameOf, type Operation, type Result, tb } from "../../api/tb";

export type Whose = "own" | "common";

async function ask<Op extends Operation>(
  whose: Whose,
  operation: Op,
  args: Args<Op>,
  signal: AbortSignal,
): Promise<Result<Op>> {
  const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify(args)];
  const credentials = whose === "common" ? "omit" : undefined;
  return (await send(`/api/call/${nameOf(operation)}`, { method: "POST", headers, body, signal, credentials })).json();
}

export function useMemory<Op extends Operation>(whose: Whose, operation: Op, args: Args<Op> | null) {
  return useQuery<Result<Op>>({
    queryKey: [nameOf(operation), args, whose],
    queryFn: ({ signal }) => ask(whose, operation, args as Args<Op>, signal),
    enabled: args !== null,
    ...settings({ follows: ["memory", "knowledge"], keepsLast: true }),
  });
}

export function useMemories(whose: Whose, filter: Args<typeof tb.memory.list>) {
  return useInfiniteQuery({
    queryKey: [nameOf(tb.memory.list), filter, whose, "pages"],
    queryFn: ({ signal, pageParam }) => ask(whose, tb.memory.list, { ...filter, after: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: ({ next }) => next,
    meta: settings({ follows: ["memory"] }).meta,
  });
}

/** Whether the viewer has signed in to a server that also serves callers without a token. */
export function useHasChoice(): boolean {
  const { isSuccess } = useQuery({
    queryKey: ["me without a token"],
    queryFn: async () => (await send("/api/me", { credentials: "omit" })).json(),
    enabled: useMe().signedIn,
  });
  return useMe().signedIn && isSuccess;
}
