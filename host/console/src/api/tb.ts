// Operations, as scripts know them. `./just lint` writes their types, operations.d.ts, from the WIT.

import { post } from "./http";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a bound that every operation's argument must meet
export type Operation = (args: any) => Promise<unknown>;
export type Args<Op extends Operation> = NonNullable<Parameters<Op>[0]>;
export type Result<Op extends Operation> = Awaited<ReturnType<Op>>;

export interface Reply<T = unknown> {
  result: T;
  logs: string[];
  error?: string;
  truncated?: boolean;
  durationMs: number;
  sessionId?: string;
  runId?: string;
}

const names = new WeakMap<object, string>();

export const call = <T>(name: string, args: unknown, signal?: AbortSignal) =>
  post<T>(`/api/call/${name}`, args, signal);

function member(name: string): unknown {
  const below = new Map<string, unknown>();
  const proxy = new Proxy((args: unknown) => call(name, args), {
    get(_, key) {
      if (typeof key === "symbol" || key === "then") return undefined;
      if (!below.has(key)) below.set(key, member(name ? `${name}.${key}` : key));
      return below.get(key);
    },
  });
  names.set(proxy, name);
  return proxy;
}

export const tb = member("") as Witmoot.Plugins;

export const nameOf = (operation: Operation) => names.get(operation) ?? "";

export const execute = <T>(code: string, signal?: AbortSignal) => post<Reply<T>>("/api/execute", { code }, signal);

export const search = <T>(code: string, signal?: AbortSignal) => post<Reply<T>>("/api/search", { code }, signal);
