// Remembers where values that have no stack of their own were thrown.

import native from "./native.js";

// Only the latest few can be the one that ends a run.
const MAX_REMEMBERED = 64;

/** @type {Map<unknown, Error>} */
const origins = new Map();

/**
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function thrown(value) {
  if (value instanceof Error) return value;
  origins.delete(value);
  origins.set(value, new Error());
  if (origins.size > MAX_REMEMBERED) origins.delete(origins.keys().next().value);
  return value;
}

/**
 * The stack at which a value was made or thrown, or "" if that is not known.
 * @param {unknown} value
 */
export function stackOf(value) {
  return String((value instanceof Error ? value : origins.get(value))?.stack ?? "");
}

// A reason passes from promise to promise, and the first is where it came from.
native.observeRejections((reason) => origins.has(reason) || thrown(reason));
