// Remembers where values that have no stack of their own were thrown.

import native from "./native.js";

// Only the latest few can be the one that ends a run.
const MAX_REMEMBERED = 64;
const MAX_PLACES = 4;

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

/**
 * The files and lines that led to a value in a program of modules, such as ` (a.js:3)`, or "".
 * @param {unknown} value
 */
export function placesOf(value) {
  // Only the names of the author's modules start with a dot.
  const frames = stackOf(value).matchAll(/(?:at |\()\.\/(.+?):(\d+)(?::\d+)?\)?$/gm);
  const places = [...new Set(Array.from(frames, ([, file, line]) => `${file}:${line}`))].slice(0, MAX_PLACES);
  return places.length > 0 ? ` (${places.join(", called from ")})` : "";
}

// A reason passes from promise to promise, and the first is where it came from.
native.observeRejections((reason) => origins.has(reason) || thrown(reason));
