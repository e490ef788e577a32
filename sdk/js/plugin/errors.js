// A plugin's own errors, and wording a failure so that it leads to the author's file and line.

import { headline, inspect } from "../inspect.js";
import { placesOf } from "../origins.js";
import engine from "./engine.js";

const MAX_CAUSES = 3;

/** A failure that the caller is meant to see. */
export class PluginError extends Error {
  /**
   * @param {string} code A stable word to branch on, such as `not-found`.
   * @param {string} message The cause, and what to do about it.
   * @param {{ cause?: unknown, payload?: unknown }} [options] `payload` is the `err` value itself.
   */
  constructor(code, message, options = {}) {
    super(message, options);
    this.code = code;
    if (options.payload !== undefined) this.payload = options.payload;
  }
}

/**
 * @param {unknown} value
 * @returns {value is Error & { code: string }}
 */
export const hasCode = (value) => value instanceof Error && "code" in value && typeof value.code === "string";

/** @param {string} what */
export function refuseWhileBuilding(what) {
  if (!engine.isBuilding()) return;
  throw new Error(`${what} cannot be used by top-level code, which runs at build time; use it in a function`);
}

/** @param {unknown} value What was thrown. */
export function explain(value) {
  let text = summary(value);
  for (let count = 0; count < MAX_CAUSES && value instanceof Error && value.cause !== undefined; count++) {
    value = value.cause;
    text += `; caused by ${summary(value)}`;
  }
  return text;
}

/** @param {unknown} value */
function summary(value) {
  const text = value instanceof Error ? headline(value) : `Uncaught ${inspect(value)}`;
  return (hasCode(value) ? `${text} [${value.code}]` : text) + placesOf(value);
}
