// What the routes under /api/runs give. Arguments, results and answers are JSON text.

export type State = "complete" | "incomplete" | "erased" | "private";

export interface Listing {
  id: string;
  time: string;
  caller: { identity: string };
  persona: string | null;
  durationMs: number;
  operations: string[];
  calls: number;
  hasFailed: boolean;
  state: State;
}

export interface Detail extends Listing {
  scripts: string[];
  recording: Recording | null;
}

export interface Recording {
  code: { source?: string; modules?: [string, string][]; component?: string } | null;
  seed: string;
  plugins: { name: string; version: string; digest: string }[];
  isMasked: boolean;
  events: RunEvent[];
}

export interface Outcome {
  result?: string;
  results?: string[];
  failure?: { code: string; message: string; payload: string | null };
}

export type RunEvent =
  | { type: "call"; operation: string; arguments: string; outcome: Outcome | null }
  | { type: "batch"; calls: { operation: string; arguments: string }[]; outcome: Outcome | null }
  | { type: "finished"; step: number }
  | { type: "idle" }
  | { type: "catalog"; question: string; answer: string | null }
  | { type: "clock"; clock: "wall" | "monotonic"; micros: number; times: number }
  | { type: "log"; level: string; text: string; byPlugin: boolean }
  | { type: "result"; json: string }
  | { type: "error" | "stopped"; message: string }
  | { type: "cut" };

export interface Replayed {
  verdict: "identical" | "different" | "incomplete";
  difference: { step: number; recorded: RunEvent; replayed: RunEvent } | null;
  calls: number;
  lines: number;
  logs: string[];
  ending: RunEvent;
  isMasked: boolean;
  hasOtherEngine: boolean;
}
