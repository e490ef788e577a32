// Words a failure as one string that leads to its cause in the caller's own source.

import { isFailedCall } from "./calls.js";
import { headline, inspect } from "./inspect.js";
import { placesOf, stackOf } from "./origins.js";
import { USE_OPERATIONS } from "./require.js";
import source from "./source.js";

const MAX_LINES = 4;
const MAX_CAUSES = 3;

/**
 * What to do in place of globals that other runtimes have. They stay undefined, so that `typeof` tells the truth.
 * @type {[string[], string][]}
 */
const ABSENT = [
  [["fetch", "XMLHttpRequest", "WebSocket", "Deno", "Bun"], USE_OPERATIONS],
  [["process", "fs", "__dirname", "__filename"], `Node's built-ins are not here; ${USE_OPERATIONS}`],
  [["Buffer"], "use Uint8Array with TextEncoder, toBase64() or Uint8Array.fromBase64()"],
  [["module", "exports"], "use `return` or `export default`"],
  [["window", "global", "self"], "use globalThis"],
  [["Intl"], "format with toISOString(), toFixed() and the like"],
];

/**
 * @param {unknown} value What was thrown.
 * @param {number} stackBytes The `stack` limit.
 * @returns {string}
 */
export function explain(value, stackBytes) {
  let text = summary(value, stackBytes) + location(value);
  for (let count = 0; count < MAX_CAUSES && value instanceof Error && value.cause !== undefined; count++) {
    value = value.cause;
    text += `; caused by ${summary(value, stackBytes)}${location(value)}`;
  }
  return text;
}

/**
 * @param {unknown} value
 * @param {number} stackBytes
 */
function summary(value, stackBytes) {
  if (isFailedCall(value)) return `${value.operation || "tb.batch"} failed [${value.code}]: ${value.message}`;
  if (value instanceof AggregateError && value.errors.length > 0) {
    const first = value.errors[0] instanceof AggregateError ? "AggregateError" : explain(value.errors[0], stackBytes);
    return `${headline(value)} of ${value.errors.length}, first ${first}`;
  }
  if (!(value instanceof Error)) return `Uncaught ${inspect(value)}`;
  const advice = adviceFor(value, stackBytes);
  return advice ? `${headline(value)}: ${advice}` : headline(value);
}

/**
 * @param {Error} error
 * @param {number} stackBytes
 */
function adviceFor({ name, message }, stackBytes) {
  if (message === "Maximum call stack size exceeded") {
    const size = stackBytes % 2 ** 20 === 0 ? `${stackBytes / 2 ** 20} MiB` : `${Math.round(stackBytes / 2 ** 10)} KiB`;
    return `the script reached the \`stack\` limit of ${size}; end the recursion or write it as a loop`;
  }
  if (name === "InternalError" && message === "out of memory") return "the script reached the `memory` limit";
  if (message === "string too long") return "it would pass the `memory` limit; build it in smaller parts";
  if (/^'\d+' is read-only$/.test(message))
    return "the catalog's arrays are frozen; use toSorted, or copy with [...array]";
  if (name !== "ReferenceError") return undefined;
  return ABSENT.find(([globals]) => globals.some((global) => message === `${global} is not defined`))?.[1];
}

/** @param {unknown} value */
function location(value) {
  const lines = Array.from(stackOf(value).matchAll(/[( ]script:(\d+)/g), ([, line]) => Number(line));
  if (lines.length === 0) return placesOf(value);
  if (isFailedCall(value)) {
    const names = [...String(value.operation).split(".").slice(-1), "batch", "call"];
    lines[0] = source.firstLineOfCall(names, lines[0]) ?? lines[0];
  }
  return ` (line ${[...new Set(lines)].slice(0, MAX_LINES).join(", called from line ")})`;
}
