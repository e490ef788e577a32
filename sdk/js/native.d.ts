// What the engine's `runtime` module gives the prelude.

export type Level = "debug" | "info" | "warn" | "error";
export type UrlPart =
  "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash";
export type UrlParts = Record<UrlPart | "href" | "origin", string>;

declare const native: {
  /** Undefined unless the value is plain data. */
  plainJson(value: unknown, objectPrototype: object): string | undefined;
  log(level: Level, message: string): void;
  /** Runs microtasks until there are none, or one throws. */
  runJobs(): void;
  /** The reasons of the rejected promises that have no handler, oldest first. */
  takeRejections(): unknown[];
  /** `observer` is called when a promise with no handler is rejected with something other than an `Error`. */
  observeRejections(observer: (reason: unknown) => void): void;
  /** Milliseconds since the run began. */
  now(): number;
  random(): number;
  randomBytes(length: number): Uint8Array;
  encodeUtf8(text: string): Uint8Array;
  /** Gives nothing if `fatal` is set and the bytes are not UTF-8. */
  decodeUtf8(bytes: Uint8Array, fatal: boolean): string | undefined;
  parseUrl(text: string, base: string | undefined): UrlParts | undefined;
  changeUrl(href: string, part: UrlPart, value: string): UrlParts | undefined;
  parseQuery(query: string): [string, string][];
  formatQuery(pairs: [string, string][]): string;
};
export default native;
