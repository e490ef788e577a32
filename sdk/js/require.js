// The one module that a script can load, and what to do in place of the others.

import { tb } from "./tb.js";

export const SDK_NAMES = ["@witmoot/sdk", "@thoughtbox/sdk"];

export const USE_OPERATIONS =
  "a script has no files, network or packages of its own; " +
  "call an operation on `tb`, and use catalog.find(text) to find one";

/** @param {unknown} name */
export function require(name) {
  if (SDK_NAMES.includes(String(name))) return tb;
  throw new Error(`cannot load "${String(name)}": only "${SDK_NAMES[0]}" can be imported; ${USE_OPERATIONS}`);
}
