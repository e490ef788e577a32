// The globals that a script sees, beside the language's own. `witmoot search --types` prints this file and then the
// catalog, so it refers to no other.

declare namespace Witmoot {
  /** What a failed call throws. */
  interface OperationError extends Error {
    /** A stable word to branch on, such as `not-found` or `unknown-operation`. */
    code: string;
    operation: string;
    /** The operation's own error value, where it has one. */
    payload?: unknown;
    /** With `approval-required` or `approval-denied`: the request that a person decides. */
    id?: string;
    /** A batch may need several. */
    ids?: string[];
  }

  /** An operation, or the namespace of some. */
  interface Namespace {
    (args?: object): Promise<any>;
    readonly [name: string]: Namespace;
  }

  /** Each plugin's operations, as `witmoot search --types` declares them. */
  interface Plugins {}

  type Callable = (args: any) => Promise<unknown>;

  type Tb = {
    readonly catalog: Catalog;
    /** Makes all of the calls in one transaction, or none of them. */
    batch<const Ops extends readonly (string | Callable)[]>(calls: {
      readonly [I in keyof Ops]: { op: Ops[I]; args?: Ops[I] extends Callable ? Parameters<Ops[I]>[0] : object };
    }): Promise<{ -readonly [I in keyof Ops]: Ops[I] extends Callable ? Awaited<ReturnType<Ops[I]>> : any }>;
    call(operation: string, args?: object): Promise<any>;
  } & (keyof Plugins extends never ? { readonly [plugin: string]: Namespace } : Plugins);

  interface Operation {
    readonly name: string;
    readonly description: string;
    readonly tags: readonly string[];
    readonly inputSchema: object;
    readonly outputSchema: object;
    readonly [detail: string]: unknown;
  }

  /** Its schemas are loaded when read, and are left out of results. */
  interface Hit extends Operation {
    readonly score: number;
  }

  interface Catalog {
    readonly operations: readonly Operation[];
    readonly prompts: readonly { readonly name: string; readonly description: string }[];
    readonly resources: readonly { readonly name: string; readonly uri: string; readonly description: string }[];
    /** The operations that best match some words, best first. The limit is 5 unless given. */
    find(text: string, limit?: number): Hit[];
    describe(operation: string): Operation | null;
  }

  type Console = Record<
    "log" | "info" | "debug" | "trace" | "warn" | "error" | "group" | "groupCollapsed",
    (...values: unknown[]) => void
  > &
    Record<"count" | "countReset" | "time" | "timeEnd", (label?: string) => void> & {
      assert(condition: unknown, ...values: unknown[]): void;
      clear(): void;
      dir(value: unknown, options?: { depth?: number | null }): void;
      groupEnd(): void;
      table(rows: unknown, columns?: string[]): void;
      timeLog(label?: string, ...values: unknown[]): void;
    };

  interface Crypto {
    getRandomValues<T extends ArrayBufferView>(array: T): T;
    randomUUID(): string;
  }

  interface Performance {
    now(): number;
    readonly timeOrigin: number;
  }

  class TextEncoder {
    readonly encoding: string;
    encode(text?: string): Uint8Array<ArrayBuffer>;
    encodeInto(text: string, destination: Uint8Array): { read: number; written: number };
  }

  /** Reads UTF-8 only. */
  class TextDecoder {
    constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
    readonly encoding: string;
    readonly fatal: boolean;
    readonly ignoreBOM: boolean;
    decode(source?: ArrayBufferLike | ArrayBufferView, options?: { stream?: boolean }): string;
  }

  class URLSearchParams {
    constructor(init?: string | Iterable<readonly string[]> | Record<string, string>);
    readonly size: number;
    append(name: string, value: string): void;
    delete(name: string, value?: string): void;
    get(name: string): string | null;
    getAll(name: string): string[];
    has(name: string, value?: string): boolean;
    set(name: string, value: string): void;
    sort(): void;
    forEach(callback: (value: string, name: string, all: URLSearchParams) => void, self?: unknown): void;
    entries(): IterableIterator<[string, string]>;
    keys(): IterableIterator<string>;
    values(): IterableIterator<string>;
    [Symbol.iterator](): IterableIterator<[string, string]>;
  }

  class URL {
    constructor(url: string | URL, base?: string | URL);
    static canParse(url: string | URL, base?: string | URL): boolean;
    static parse(url: string | URL, base?: string | URL): URL | null;
    href: string;
    readonly origin: string;
    protocol: string;
    username: string;
    password: string;
    host: string;
    hostname: string;
    port: string;
    pathname: string;
    search: string;
    readonly searchParams: URLSearchParams;
    hash: string;
    toJSON(): string;
  }

  class DOMException extends Error {
    constructor(message?: string, name?: string);
  }

  /** TypeScript loads the DOM's declarations unless told not to, and a global can have only one type. */
  type UnlessDom<Name extends string, Ours> = typeof globalThis extends { onmessage: any }
    ? (typeof globalThis)[Name & keyof typeof globalThis]
    : Ours;
}

declare const tb: Witmoot.Tb;
declare const catalog: Witmoot.Catalog;
declare function require(name: "@witmoot/sdk" | "@thoughtbox/sdk"): Witmoot.Tb;

declare module "@witmoot/sdk" {
  const tb: Witmoot.Tb;
  const catalog: Witmoot.Catalog;
  export { tb as default, tb, catalog };
}

declare var console: Witmoot.UnlessDom<"console", Witmoot.Console>;
declare var crypto: Witmoot.UnlessDom<"crypto", Witmoot.Crypto>;
declare var performance: Witmoot.UnlessDom<"performance", Witmoot.Performance>;
declare var DOMException: Witmoot.UnlessDom<"DOMException", typeof Witmoot.DOMException>;
declare var TextEncoder: Witmoot.UnlessDom<"TextEncoder", typeof Witmoot.TextEncoder>;
declare var TextDecoder: Witmoot.UnlessDom<"TextDecoder", typeof Witmoot.TextDecoder>;
declare var URL: Witmoot.UnlessDom<"URL", typeof Witmoot.URL>;
declare var URLSearchParams: Witmoot.UnlessDom<"URLSearchParams", typeof Witmoot.URLSearchParams>;

declare function structuredClone<T>(value: T, options?: { transfer?: ArrayBuffer[] }): T;
declare function setTimeout<A extends unknown[]>(callback: (...values: A) => void, ms?: number, ...values: A): number;
declare function setInterval<A extends unknown[]>(callback: (...values: A) => void, ms?: number, ...values: A): number;
declare function setImmediate<A extends unknown[]>(callback: (...values: A) => void, ...values: A): number;
declare function clearTimeout(id: number | undefined): void;
declare function clearInterval(id: number | undefined): void;
declare function clearImmediate(id: number | undefined): void;
declare function queueMicrotask(callback: () => void): void;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;
