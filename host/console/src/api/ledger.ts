// The page's one stream of ledger entries.

import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { follow } from "./stream";

export interface Entry {
  seq: number;
  time: string;
  caller: { identity: string; authenticated: boolean };
  persona?: string;
  run?: string;
  operations: { name: string; component?: string }[];
  /** What follows is left out for a token that is allowed only some of the operations. */
  partial?: true;
  /** Null once it has been redacted. */
  summary?: string | null;
  changes?: { collection: string; key: string; hash: string; deleted?: true }[];
  extensions?: Record<string, unknown>;
  prev?: string;
  hash?: string;
}

export type Connection = "connecting" | "live" | "lost";

const entryListeners = new Set<(entry: Entry) => void>();
const connectionListeners = new Set<() => void>();
let connection: Connection = "connecting";

function setConnection(now: Connection) {
  connection = now;
  connectionListeners.forEach((listener) => listener());
}

/** Rejects when the viewer is no longer let in. */
export function followLedger(after: number, signal: AbortSignal, onReturn: () => void) {
  return follow("/events", {
    after,
    signal,
    onOpen() {
      if (connection === "lost") onReturn();
      setConnection("live");
    },
    onLost: () => setConnection("lost"),
    onEvent({ event, data }) {
      // After a restore, nothing on the page can be relied on.
      if (event === "reset") return location.reload();
      if (!data) return;
      const entry: Entry = JSON.parse(data);
      entryListeners.forEach((listener) => listener(entry));
    },
  });
}

export function onEntry(listener: (entry: Entry) => void): () => void {
  entryListeners.add(listener);
  return () => entryListeners.delete(listener);
}

/** Calls `listener` with each new entry, in order and once. */
export function useEntries(listener: (entry: Entry) => void) {
  const latest = useEffectEvent(listener);
  useEffect(() => onEntry((entry) => latest(entry)), []);
}

/** Whether an entry may have changed a plugin's records. */
export function touches({ changes, operations }: Entry, plugin: string): boolean {
  // The operator's commands, such as `redact`, have no component and can change any plugin's.
  const ran = operations.some(({ name, component }) => !component || name.startsWith(`${plugin}.`));
  return ran || (changes ?? []).some(({ collection }) => collection.startsWith(`${plugin}/`));
}

function onConnection(listener: () => void) {
  connectionListeners.add(listener);
  return () => connectionListeners.delete(listener);
}

export const useConnection = () => useSyncExternalStore(onConnection, () => connection);
