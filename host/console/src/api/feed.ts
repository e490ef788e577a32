// A piece of work as it happens: what its plugin has recorded, and the model's reply that is still arriving.
//
// A browser has six connections to a server. So recorded events are read when the ledger moves, which holds none, and
// only a feed whose model is speaking has a stream, for its tokens.

import { useMemo, useSyncExternalStore } from "react";
import { ApiError, path } from "./http";
import { type Entry, onEntry, touches } from "./ledger";
import { follow } from "./stream";
import { call } from "./tb";

/** On one page. A feed that has to wait for its turn still gets each reply, but whole. */
const MOST_STREAMS = 2;
const PAGE_EVENTS = 200;
const RETRY_MS = 1000;
/** Tokens come faster than it is worth drawing them. */
const DRAW_MS = 40;

export interface FeedEvent<Kind = string, Data = unknown> {
  number: number;
  kind: Kind;
  at: string;
  data: Data;
}

export interface Feed<Event> {
  /** In order, and each once. Undefined until the first read, so that a feed can be given to `Loaded`. */
  data: Event[] | undefined;
  /** The reply so far. The event that records it empties this. */
  draft: { text: string; reasoning: string };
  /** Nothing is under way. */
  isDone: boolean;
  error: Error | null;
  refetch(): void;
}

/** Whether, after these events, a model may be speaking. */
type Speaks<Event> = (events: Event[]) => boolean;

const SILENCE = { text: "", reasoning: "" };
const turns = { streaming: 0, waiting: new Set<() => void>() };

/** Such an entry lists no changes, and may have altered any record. */
export const redacts = ({ operations }: Entry) => operations.some(({ name }) => name === "witmoot.redact");

/** Follows `PLUGIN.events` for an id, or nothing for null. `speaks` must be the same function at each render. */
export function useFeed<Event extends FeedEvent>(plugin: string, id: string | null, speaks?: Speaks<Event>) {
  const reader = useMemo(() => new Reader(plugin, id, speaks), [plugin, id, speaks]);
  return useSyncExternalStore(reader.subscribe, () => reader.shown);
}

class Reader<Event extends FeedEvent> {
  shown: Feed<Event>;
  private now: Feed<Event>;
  private listener?: () => void;
  private drawing?: ReturnType<typeof setTimeout>;
  /** The one read or stream that is under way. */
  private work?: AbortController;
  private isBehind = true;
  private startsOver = false;

  constructor(
    private plugin: string,
    private id: string | null,
    private speaks?: Speaks<Event>,
  ) {
    this.shown = this.now = { data: undefined, draft: SILENCE, isDone: false, error: null, refetch: this.startOver };
  }

  subscribe = (listener: () => void) => {
    [this.listener, this.isBehind] = [listener, true];
    const unfollow = onEntry(this.hear);
    this.advance();
    return () => {
      unfollow();
      this.listener = undefined;
      this.work?.abort();
      turns.waiting.delete(this.advance);
    };
  };

  private hear = (entry: Entry) => {
    if (redacts(entry)) return this.startOver();
    const mayBeOurs = entry.changes?.some(({ key }) => key.includes(this.id ?? "")) ?? entry.partial;
    if (!mayBeOurs || !touches(entry, this.plugin)) return;
    this.isBehind = true;
    this.advance();
  };

  private startOver = () => {
    this.isBehind = this.startsOver = true;
    this.work?.abort();
    this.advance();
  };

  private advance = () => {
    turns.waiting.delete(this.advance);
    if (this.work || !this.listener || this.id === null) return;
    if (this.isBehind) return void this.attempt((signal) => this.read(signal));
    if (!this.isSpeaking()) return;
    if (turns.streaming >= MOST_STREAMS) return void turns.waiting.add(this.advance);
    void this.attempt((signal) => this.stream(signal));
  };

  private isSpeaking() {
    const { data, isDone, error } = this.now;
    return !isDone && !error && data !== undefined && this.speaks?.(data) === true;
  }

  private async attempt(work: (signal: AbortSignal) => Promise<void>) {
    const { signal } = (this.work = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.change({ error: error as Error });
      if (error instanceof ApiError && error.isPassing) {
        this.isBehind = true;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    this.work = undefined;
    this.advance();
  }

  private async read(signal: AbortSignal) {
    let data = this.startsOver ? [] : (this.now.data ?? []);
    for (this.isBehind = false; ;) {
      const request = { id: this.id, after: data.at(-1)?.number ?? 0, limit: PAGE_EVENTS };
      const { events, done } = await call<{ events: Event[]; done: boolean }>(`${this.plugin}.events`, request, signal);
      data = data.concat(events);
      // A page is also cut short by its size.
      if (!done && events.length > 0) continue;
      this.startsOver &&= signal.aborted;
      return this.change({ data, draft: SILENCE, isDone: done, error: null });
    }
  }

  private async stream(signal: AbortSignal) {
    turns.streaming++;
    const following = follow(path`/events/${this.plugin}/${this.id ?? ""}`, {
      after: this.now.data?.at(-1)?.number ?? 0,
      signal,
      onOpen: () => this.change({ draft: SILENCE }),
      onEvent: ({ event, data }) => this.take(event, JSON.parse(data)),
    });
    try {
      await Promise.race([following, new Promise((stop) => signal.addEventListener("abort", stop))]);
    } catch {
      // The server refuses the stream for good. Reads may still be let through, or will say why not.
      this.speaks = undefined;
    } finally {
      // Whatever ended the stream, a read says how things stand.
      this.isBehind = true;
      turns.streaming--;
      [...turns.waiting].forEach((advance) => advance());
    }
  }

  private take(name: string | undefined, item: Event | { text: string }) {
    const { data = [], draft } = this.now;
    if ("number" in item) {
      this.change({ data: [...data, item], draft: SILENCE });
      if (!this.isSpeaking()) this.work?.abort();
    } else if (name === "token") this.change({ draft: { ...draft, text: draft.text + item.text } });
    else if (name === "reasoning") this.change({ draft: { ...draft, reasoning: draft.reasoning + item.text } });
    else if (name === "retry") this.change({ draft: SILENCE });
  }

  private change(change: Partial<Feed<Event>>) {
    this.now = { ...this.now, ...change };
    this.drawing ??= setTimeout(() => {
      [this.shown, this.drawing] = [this.now, undefined];
      this.listener?.();
    }, DRAW_MS);
  }
}
