// The globals that a script sees, beside the language's own.

declare namespace Witmoot {
  /** What a failed call throws. */
  interface OperationError extends Error {
    /** A stable word to branch on, such as `not-found` or `unknown-operation`. */
    code: string;
    operation: string;
    /** The operation's own error value, where it has one. */
    payload?: unknown;
  }

  /** An operation, or the namespace of some. */
  interface Namespace {
    (args?: object): Promise<any>;
    readonly [name: string]: Namespace;
  }

  type Tb = {
    readonly catalog: Catalog;
    /** Makes all of the calls in one transaction, or none of them. */
    batch(calls: readonly { op: string | Namespace; args?: object }[]): Promise<any[]>;
    call(operation: string, args?: object): Promise<any>;
  } & { readonly [plugin: string]: Namespace };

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
}

declare const tb: Witmoot.Tb;
declare const catalog: Witmoot.Catalog;
declare function require(name: "@witmoot/sdk" | "@thoughtbox/sdk"): Witmoot.Tb;

declare module "@witmoot/sdk" {
  const tb: Witmoot.Tb;
  const catalog: Witmoot.Catalog;
  export { tb as default, tb, catalog };
}

declare const console: typeof import("./console.js").console;
declare const crypto: typeof import("./crypto.js").crypto;
declare const structuredClone: typeof import("./clone.js").structuredClone;
declare const TextEncoder: typeof import("./encoding.js").TextEncoder;
declare const TextDecoder: typeof import("./encoding.js").TextDecoder;
declare const URL: typeof import("./url.js").URL;
declare const URLSearchParams: typeof import("./url.js").URLSearchParams;
declare const performance: { now(): number; readonly timeOrigin: number };

declare function setTimeout<A extends unknown[]>(callback: (...values: A) => void, ms?: number, ...values: A): number;
declare function setInterval<A extends unknown[]>(callback: (...values: A) => void, ms?: number, ...values: A): number;
declare function setImmediate<A extends unknown[]>(callback: (...values: A) => void, ...values: A): number;
declare function clearTimeout(id: number | undefined): void;
declare function clearInterval(id: number | undefined): void;
declare function clearImmediate(id: number | undefined): void;
declare function queueMicrotask(callback: () => void): void;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
}
