// What `plugins/plugin-engine` gives the prelude.

export type HeaderList = [name: string, value: string][];

/** How a request ended. */
export type Exchanged = { ticket: number } & (
  { status: number; headers: HeaderList; body: Uint8Array; code?: undefined } | { code: string; reason: string }
);

export interface FileInfo {
  kind: "file" | "folder" | "link" | "other";
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
}

declare const engine: {
  /** True while the plugin's top-level code runs, when there is no host to call. */
  isBuilding(): boolean;
  /** Ends the instance, for a failure that the function's type cannot carry. */
  crash(message: string): never;

  /** The JavaScript of one of the project's files, if it exists. Only while building. */
  readModule(path: string): string | undefined;
  /** Sets how a specifier becomes a module's name, and that name its source. */
  setLoader(resolve: (importer: string, specifier: string) => string, sourceOf: (name: string) => string): void;

  /** A copy of some of the linear memory. */
  read(address: number, length: number): Uint8Array;
  /** Copies bytes to a new allocation, aligned to 8, and gives its address. */
  place(bytes: Uint8Array): number;
  free(address: number, length: number, align: number): void;
  /** Calls an import with the flat arguments in a frame. A flat result takes the frame's first slot. */
  callImport(index: number, frame: number): void;

  /** Starts a request. Gives nothing, or why it cannot be sent. */
  send(ticket: number, method: string, url: string, headers: HeaderList, body: Uint8Array): Exchanged | undefined;
  /** Waits for the next request to end, or sleeps out the timeout. */
  nextResponse(timeoutMs: number | undefined): Exchanged | undefined;
  cancel(ticket: number): void;

  /** Each of these throws an `Error` with a `code`. */
  files: {
    read(path: string): Uint8Array;
    write(path: string, bytes: Uint8Array, append: boolean): void;
    list(path: string): { name: string; kind: FileInfo["kind"] }[];
    stat(path: string): FileInfo;
    makeFolder(path: string): void;
    remove(path: string, recursive: boolean): void;
    rename(from: string, to: string): void;
  };
};
export default engine;
