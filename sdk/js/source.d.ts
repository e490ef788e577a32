// What the engine knows of the running script's text.

declare const source: {
  /** Where the call that a stack places on `line` begins, if its function has one of `names`. */
  firstLineOfCall(names: string[], line: number): number | undefined;
};
export default source;
