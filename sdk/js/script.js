// Runs an agent's script, which the engine has made into a function, and gives its result or error.

import { callEvents, isFailedCall } from "./calls.js";
import { catalog } from "./catalog.js";
import { explain } from "./explain.js";
import { resultToJson } from "./json.js";
import { runToEnd } from "./loop.js";
import native from "./native.js";
import { thrown } from "./origins.js";
import { require } from "./require.js";
import { isPartOfTb, tb } from "./tb.js";
import { thoughtboxCatalog } from "./thoughtbox/catalog.js";
import { defineGlobals } from "./web.js";

/** @import { Ending } from "./loop.js" */

const STUCK = "the script awaits a promise that can never settle: no call or timer is left to resolve it";

const TAKES_CATALOG = /^(async\s*)?(function[^(]*)?\(?\s*catalog\b/;

/** The rewritten source reaches these as `$witmoot`. */
const hooks = { thrown, require, import: async (/** @type {unknown} */ name) => require(name) };

defineGlobals({ tb, catalog, require });

// QuickJS makes a built-in method when it is first read. Read now, the common ones are in the snapshot.
for (const type of [Array, Error, Function, Map, Number, Object, Promise, Set, String, WeakMap]) {
  [type, type.prototype, JSON].forEach((holder) => Object.getOwnPropertyDescriptors(holder));
}

/**
 * @param {((hooks: object) => Promise<unknown>) | Error} script The function, or why it did not compile.
 * @param {number} stackBytes The `stack` limit.
 * @param {boolean} [speaksThoughtbox] Whether the global `catalog` has Thoughtbox's shape.
 * @returns {{ result: string } | { error: string }}
 */
export function run(script, stackBytes, speaksThoughtbox) {
  if (typeof script !== "function") return { error: explain(script, stackBytes) };
  if (speaksThoughtbox) defineGlobals({ catalog: thoughtboxCatalog });
  const ending = runToEnd(script(hooks).then(callIfFunction), callEvents);
  const unhandled = native.takeRejections();
  if (ending.state !== "fulfilled" || unhandled.length > 0) return { error: failure(ending, unhandled, stackBytes) };
  try {
    return { result: resultToJson(ending.value) };
  } catch (error) {
    return { error: `the result could not be turned into JSON: ${explain(error, stackBytes)}` };
  }
}

/** @param {unknown} value */
function callIfFunction(value) {
  if (typeof value !== "function" || isPartOfTb(value)) return value;
  return value(value.length > 0 && TAKES_CATALOG.test(String(value)) ? Reflect.get(globalThis, "catalog") : tb);
}

/**
 * @param {Ending} ending
 * @param {unknown[]} rejections
 * @param {number} stackBytes
 */
function failure({ state, value }, rejections, stackBytes) {
  const problems = [];
  if (state === "rejected") problems.push(explain(value, stackBytes));
  if (state === "uncaught") problems.push(`a timer or microtask threw: ${explain(value, stackBytes)}`);

  const unhandled = [...new Set(rejections)].filter((reason) => problems.length === 0 || reason !== value);
  const first = unhandled.length > 0 ? explain(unhandled[0], stackBytes) : undefined;
  if (first !== undefined && first !== problems[0]) {
    const what = isFailedCall(unhandled[0]) ? "a call that was not awaited" : "a rejected promise was not handled";
    const others = unhandled.length > 1 ? `, and ${unhandled.length - 1} more` : "";
    problems.push(`${what}${others}: ${first}`);
  }
  if (state === "stuck") problems.push(STUCK);
  return problems.join("; also, ").toWellFormed();
}
