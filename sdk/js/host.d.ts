// The imports of `wit/script/script.wit`, as the engine's `host` module gives them to the prelude.

export interface Failure {
  code: string;
  message: string;
  operation: string;
  payload: string | undefined;
}

export type Outcome = { json: string; failure?: undefined } | { failure: Failure };

declare const host: {
  start(operation: string, json: string): number;
  /** The result of the only call under way, or undefined unless it has already succeeded. */
  settled(): unknown;
  next(timeoutMs: number | undefined): (Outcome & { ticket: number }) | undefined;
  batch(requests: [operation: string, json: string][]): Outcome;
  read(section: "names" | "operations" | "prompts" | "resources"): string;
  describe(operation: string): string | undefined;
  find(text: string, limit: number): string;
};
export default host;
