// Turns values into JSON for the host, keeping what `JSON.stringify` would drop or refuse.

import { bytesOf } from "./encoding.js";
import native from "./native.js";

/** @typedef {"cycle" | "promise"} Flaw */

/** @param {unknown} value */
export function resultToJson(value) {
  // The script's work is done by now, so a flaw in its result is marked and the rest is kept.
  return toJson(value, (flaw) => (flaw === "cycle" ? "[Circular]" : "[Promise: not awaited]"));
}

/**
 * @param {string} operation
 * @param {unknown} value
 */
export function argumentsToJson(operation, value) {
  return toJson(value ?? {}, (flaw, key) => {
    const place = key === "" ? `the argument of ${operation}` : `"${key}" in the argument of ${operation}`;
    throw new TypeError(flaw === "cycle" ? `${place} contains itself` : `${place} is a promise; await it first`);
  });
}

/**
 * @param {unknown} root
 * @param {(flaw: Flaw, key: string) => unknown} onFlaw
 */
function toJson(root, onFlaw) {
  return native.plainJson(root, Object.prototype) ?? richJson(root, onFlaw);
}

/**
 * @param {unknown} root
 * @param {(flaw: Flaw, key: string) => unknown} onFlaw
 */
function richJson(root, onFlaw) {
  /** @type {unknown[]} The objects being written, outermost first. */
  const open = [];
  /** @type {unknown[]} What each of them was before `plainForm`. */
  const originals = [];
  const json = JSON.stringify(root, function (key, value) {
    if (typeof value !== "object" || value === null) return typeof value === "bigint" ? String(value) : value;
    open.length = originals.length = open.lastIndexOf(this) + 1;
    if (originals.includes(value)) return onFlaw("cycle", key);
    const prototype = Object.getPrototypeOf(value);
    const isPlain = prototype === Object.prototype || prototype === Array.prototype;
    if (!isPlain && value instanceof Promise) return onFlaw("promise", key);
    const form = isPlain ? value : plainForm(value);
    open.push(form);
    originals.push(value);
    return form;
  });
  if (json === undefined) return "null";
  // Half of a surrogate pair, which cutting a string can leave, is not Unicode to the host.
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/** @param {object} value */
function plainForm(value) {
  if (value instanceof Map) {
    const keyedByText = [...value.keys()].every((key) => typeof key === "string");
    return keyedByText ? Object.fromEntries(value) : [...value];
  }
  if (value instanceof Set) return [...value];
  if (value instanceof Iterator) return Array.from(value);
  if (value instanceof Error) {
    const { name, message, cause, errors } = /** @type {AggregateError} */ (value);
    return Object.assign({ name, message }, value, { cause, errors });
  }
  if (value instanceof Uint8Array || value instanceof ArrayBuffer || value instanceof DataView) {
    return bytesOf(value).toBase64();
  }
  if (ArrayBuffer.isView(value)) return Array.from(/** @type {Int32Array} */ (value));
  if (value instanceof RegExp || value instanceof URLSearchParams) return String(value);
  return value;
}
