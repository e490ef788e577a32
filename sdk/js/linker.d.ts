// What the engine's `modules` module gives `modules.js`.

declare const linker: {
  /** A module as plain JavaScript, with every line where it was. Throws a `SyntaxError`. */
  prepare(path: string, source: string): string;
  /** Sets how a specifier becomes a module's name, and that name its source. */
  setLoader(resolve: (importer: string, specifier: string) => string, sourceOf: (name: string) => string): void;
};

export default linker;
