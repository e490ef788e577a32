// Server-sent events, which EventSource cannot fetch with a token.

import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ApiError, send } from "./http";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
/** The server sends a comment every 15 s at least, so a connection that is quiet for this long is dead. */
const SILENCE_MS = 40_000;

export interface Follower {
  /** The id of the last event that the follower already has. */
  after: number;
  signal: AbortSignal;
  onEvent(event: EventSourceMessage): void;
  /** Each time that a connection is made. Events that have no id are not sent again, so drop what they built up. */
  onOpen?(): void;
  onLost?(): void;
}

/** Follows a stream until its `end`, resuming after any break. Rejects only if the server refuses for good. */
export async function follow(address: string, follower: Follower): Promise<void> {
  const { signal } = follower;
  let [last, pause, hasEnded] = [String(follower.after), FIRST_PAUSE_MS, false];
  while (!signal.aborted && !hasEnded) {
    await untilVisible(signal);
    try {
      await listen(address, last, signal, {
        onOpen(isSpent) {
          [pause, hasEnded] = [FIRST_PAUSE_MS, isSpent];
          follower.onOpen?.();
        },
        onEvent(event) {
          last = event.id ?? last;
          hasEnded ||= event.event === "end" || event.event === "failure";
          if (!signal.aborted) follower.onEvent(event);
        },
      });
    } catch (error) {
      if (error instanceof ApiError && !error.isPassing) throw error;
    }
    if (signal.aborted || hasEnded || document.hidden) continue;
    follower.onLost?.();
    await new Promise((resume) => setTimeout(resume, pause));
    pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
  }
}

interface Listener {
  onOpen(isSpent: boolean): void;
  onEvent(event: EventSourceMessage): void;
}

/** A browser has only six connections to a server, so a tab that is out of sight gives its own back. */
async function listen(address: string, last: string, signal: AbortSignal, { onOpen, onEvent }: Listener) {
  const connection = new AbortController();
  const close = () => connection.abort();
  document.addEventListener("visibilitychange", close, { signal: connection.signal });
  let silence = setTimeout(close, SILENCE_MS);
  try {
    const headers = { "last-event-id": last };
    const response = await send(address, { headers, signal: AbortSignal.any([signal, connection.signal]) });
    onOpen(response.status === 204);
    const [reader, parser] = [
      response.body?.pipeThrough(new TextDecoderStream()).getReader(),
      createParser({ onEvent }),
    ];
    for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
      clearTimeout(silence);
      silence = setTimeout(close, SILENCE_MS);
      parser.feed(piece.value);
    }
  } finally {
    clearTimeout(silence);
    close();
  }
}

async function untilVisible(signal: AbortSignal) {
  while (document.hidden) {
    await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true, signal }));
  }
}
