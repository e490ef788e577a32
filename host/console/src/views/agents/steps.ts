// A run's events, arranged as they are shown: each tool call with its result and its helpers.

import type { FeedEvent } from "../../api/feed";
import type { Report } from "./reads";

export type Outcome = "ok" | "error" | "unknown";

export type RunEvent =
  | FeedEvent<"message", { speaker: "user" | "assistant"; text: string }>
  | FeedEvent<"tool-call", { callId: string; tool: string; text: string }>
  | FeedEvent<"tool-result", { callId: string; outcome: Outcome; text: string }>
  | FeedEvent<"sub-agent" | "contact", { callId: string; runId: string }>
  | FeedEvent<"status", { status: Report["status"]; text?: string }>
  | FeedEvent<"question" | "reasoning" | "notice" | "recall" | "summary", { text: string }>;

export interface Call {
  kind: "call";
  number: number;
  callId: string;
  tool: string;
  /** As the model wrote them, so perhaps not JSON. */
  text: string;
  result?: { outcome: Outcome; text: string };
  helpers: string[];
}

export type Step =
  Call | { kind: "reply" | "reasoning" | "notice" | "recall" | "summary"; number: number; text: string };

export const stateOf = (events: RunEvent[]) => events.findLast((event) => event.kind === "status")?.data;

export const isRunning = (events: RunEvent[]) => stateOf(events)?.status === "running";

export const messageOf = (events: RunEvent[]) => events.find((event) => event.kind === "message")?.data.text ?? "";

export function stepsOf(events: RunEvent[]): Step[] {
  const [steps, pending]: [Step[], Call[]] = [[], []];
  // Some models give every call the same id.
  const callOf = (id: string) => pending.find(({ callId, result }) => callId === id && !result);
  for (const { kind, number, data } of events) {
    switch (kind) {
      case "message":
        if (data.speaker === "assistant") steps.push({ kind: "reply", number, text: data.text });
        break;
      case "tool-call": {
        const call: Call = { kind: "call", number, ...data, helpers: [] };
        steps.push(call);
        pending.push(call);
        break;
      }
      case "tool-result":
        Object.assign(callOf(data.callId) ?? {}, { result: data });
        break;
      case "sub-agent":
      case "contact":
        callOf(data.callId)?.helpers.push(data.runId);
        break;
      case "reasoning":
      case "notice":
      case "recall":
      case "summary":
        steps.push({ kind, number, text: data.text });
    }
  }
  return steps;
}

export function argumentOf({ text }: Call, name: string): string | undefined {
  try {
    const value: unknown = JSON.parse(text)[name];
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}
