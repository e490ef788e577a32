// The types of what the host gives a plugin, for your editor. The build does not read this file.

declare module "@witmoot/plugin" {
  /** A failure that the caller is meant to see. */
  export class PluginError extends Error {
    /** `code` is a stable word to branch on, such as `not-found`. `payload` is the `err` value itself. */
    constructor(code: string, message: string, options?: { cause?: unknown; payload?: unknown });
    code: string;
    payload?: unknown;
  }

  export type IndexValue = boolean | number | string;

  /** A stretch of one index, or of the keys. */
  export interface Range {
    index?: string;
    /** Exact values for the index's leading fields. */
    equals?: IndexValue | IndexValue[];
    /** These three are for the next field. The bounds are inclusive. */
    min?: IndexValue;
    max?: IndexValue;
    prefix?: string;
  }

  export interface Query extends Range {
    descending?: boolean;
    /** The `next` of the page before. */
    after?: string | null;
    offset?: number;
    limit?: number;
  }

  export interface Search {
    matching?: "all" | "any";
    offset?: number;
    limit?: number;
  }

  export interface StoredRecord<T = any> {
    key: string;
    value: T;
    /** The ledger entry that wrote this version. */
    seq: number;
    /** Whether an operator has erased free text in this version. */
    redacted: boolean;
  }

  export interface Collection<T extends object = any> {
    get(key: string): T | null;
    record(key: string): StoredRecord<T> | null;
    /** Keys stay on the ledger for good, so keep free text out of them. */
    put(key: string, value: T): void;
    /** Returns whether there was such a record. */
    delete(key: string): boolean;
    /** One page, of 100 unless `limit` says otherwise. */
    query(options?: Query): { records: StoredRecord<T>[]; next: string | null };
    scan(options?: Query): Generator<StoredRecord<T>, void>;
    count(range?: Range): number;
    /** Ranked search of the manifest's `text` fields. */
    search(text: string, options?: Search): (StoredRecord<T> & { score: number })[];
  }

  /** A collection that the manifest declares. */
  export function collection<T extends object = any>(name: string): Collection<T>;

  /**
   * Destroys the free text in every version of these records, and the summaries of the entries that wrote them.
   * Needs the `operator` role, and an operation of kind `waits`.
   */
  export function erase(records: { collection: string; key: string }[], reason?: string): void;

  export type Content = string | ArrayBuffer | ArrayBufferView;
  export type FileKind = "file" | "folder" | "link" | "other";

  /** Needs the `files` permission. A relative path starts at /workspace. */
  export const files: {
    readText(path: string): string;
    readBytes(path: string): Uint8Array;
    write(path: string, content: Content): void;
    append(path: string, content: Content): void;
    list(path?: string): { name: string; kind: FileKind }[];
    stat(path: string): { kind: FileKind; size: number; modified: number };
    makeFolder(path: string): void;
    remove(path: string, options?: { recursive?: boolean }): void;
    rename(from: string, to: string): void;
  };

  export const caller: {
    current(): {
      identity: string;
      authenticated: boolean;
      role: "reader" | "agent" | "reviewer" | "operator";
      /** An opaque key for per-caller state. */
      context: string;
    };
    presetPersona(): { id: string | null; name: string } | null;
    reportSession(id: string): void;
  };

  /** Calling another plugin's operation needs the `catalog` permission. */
  export const catalog: { call(operation: string, args?: object): any };
  export const ledger: {
    summarize(text: string): void;
    setPersona(persona: string): void;
    setOriginalTime(time: string): void;
    entryNumber(): number;
    lastNumber(): number;
    entry(number: number): { number: number; hash: string; prev: string; time: string } | null;
    /** Unless `whole`, it starts where the last verification that passed ended. Not inside a write. */
    verify(whole: boolean): {
      ok: boolean;
      entries: number;
      checkedFrom: number;
      brokenAt: number | null;
      problems: string[];
    };
    /** The last entry's number, once a later entry than `after` has changed the plugin's records. */
    wait(after: number, timeoutMs: number): number | null;
  };
  export const log: Record<"debug" | "info" | "warn" | "error", (...values: unknown[]) => void>;
  export const model: {
    ask(question: { prompt: string; maxTokens: number; system?: string }): { text: string; model: string };
  };
  /** Needs the `catalog` permission, and an operation of kind `waits`. */
  export const scripts: {
    run(
      program: { tag: "script"; val: string } | { tag: "modules"; val: { path: string; source: string }[] },
      timeoutMs?: number,
    ): {
      lines: { level: "debug" | "info" | "warn" | "error"; text: string }[];
      value: unknown;
      failure: { code: string; message: string } | null;
    };
  };
  export const secrets: { get(name: string): string };
  /** Calls one of the plugin's own operations in the store that its caller has in every project. */
  export const shared: { call(operation: string, args?: object): any };
  export const settings: { get(name: string): string | null };
  /** Ed25519 keys that stay in the host. Needs the `signing` permission. A string of bytes is base64. */
  export const signing: {
    create(): { id: string; publicKey: string };
    sign(id: string, message: Content): string;
    destroy(id: string): void;
  };
}
