// Loads a plugin when it is built, and runs one of its exports in each later instance.

import { runToEnd } from "../loop.js";
import native from "../native.js";
import { clearTimers } from "../timers.js";
import { defineGlobals, forgetTimeOrigin } from "../web.js";
import { AbortController, AbortSignal } from "./abort.js";
import engine from "./engine.js";
import { explain, hasCode } from "./errors.js";
import { fetch } from "./fetch.js";
import { conventions, placeValue } from "./frames.js";
import { bindImport } from "./imports.js";
import { viewOf, WORD } from "./memory.js";
import { Headers, Request, Response } from "./messages.js";
import { importEntry } from "./modules.js";
import { Misfit } from "./scalars.js";
import { httpEvents } from "./transport.js";

/** @import { Convention } from "./frames.js" */
/** @import { Plan, Signature } from "./plan.js" */

/** @type {(Convention & { name: string, run: Function })[]} */
const operations = [];

// Bundled libraries look for the global object under the name `self`.
defineGlobals({ AbortController, AbortSignal, fetch, Headers, Request, Response, self: globalThis });

// QuickJS makes a built-in method when it is first read. Read now, those that every call needs are in the snapshot.
for (const type of [Array, DataView, Map, Number, Object, Promise, Set, String, Object.getPrototypeOf(Uint8Array)]) {
  [type, type.prototype, JSON].forEach((holder) => Object.getOwnPropertyDescriptors(holder));
}

/**
 * @param {string} json The plan.
 * @returns {string | undefined} Why the plugin cannot be built.
 */
export function load(json) {
  const plan = /** @type {Plan} */ (JSON.parse(json));
  const conventionOf = conventions(plan.types);
  plan.imports.forEach((signature, index) => bindImport(index, signature, conventionOf(signature)));
  try {
    const { module } = finish(async () => ({ module: await importEntry(plan.entry) }));
    const missing = [];
    for (const signature of plan.exports) {
      const name = signature.holder === null ? signature.name : `${signature.holder}.${signature.name}`;
      const run = exported(module, signature);
      if (run) operations.push({ ...conventionOf(signature), name, run });
      else missing.push(signature);
    }
    forgetTimeOrigin();
    return missing.length > 0 ? `${plan.entry} lacks what its WIT exports; add ${declarations(missing)}` : undefined;
  } catch (error) {
    return explain(error);
  }
}

/**
 * @param {Record<string, any>} module
 * @param {Signature} signature
 */
function exported(module, signature) {
  const holder = signature.holder === null ? module : (module[String(signature.interface)] ?? module[signature.holder]);
  const run = holder?.[signature.name];
  return typeof run === "function" && run !== Reflect.get({}, signature.name) ? run.bind(holder) : undefined;
}

/** @param {Signature[]} signatures */
function declarations(signatures) {
  const head = (/** @type {Signature} */ it) => `${it.name}(${it.parameters.map(([name]) => name).join(", ")})`;
  const lines = [...Map.groupBy(signatures, ({ holder }) => holder)].flatMap(([holder, members]) =>
    holder === null
      ? members.map((member) => `export function ${head(member)}`)
      : `export const ${holder} = { ${members.map((member) => `${head(member)} {}`).join(", ")} }`,
  );
  return lines.map((line) => `\`${line}\``).join(" and ");
}

/**
 * Runs the event loop until `work` is done, and gives its value or throws.
 * @param {() => Promise<unknown>} work
 * @returns {any}
 */
function finish(work) {
  // A timer that outlives the work, such as a request's timeout, is no mistake.
  const { state, value } = runToEnd(work().finally(clearTimers), httpEvents);
  const unhandled = native.takeRejections();
  if (state === "rejected" || state === "uncaught") throw value;
  if (unhandled.length > 0) throw new Error("a rejected promise was not handled", { cause: unhandled[0] });
  if (state === "stuck") throw new Error("the plugin awaits a promise that nothing is left to settle");
  return value;
}

/**
 * @param {number} index
 * @param {number} frame The address of the flat arguments.
 * @returns {number} The address of the result.
 */
export function callExport(index, frame) {
  const { name, run, parameters, flatParameters, result, err } = operations[index];
  try {
    const address = flatParameters ? frame : viewOf(engine.read(frame, WORD)).getUint32(0, true);
    const values = parameters.load(viewOf(engine.read(address, parameters.size)), 0);
    const value = finish(async () => run(...values));
    try {
      return result ? placeValue(result, err === undefined ? value : { tag: "ok", val: value }) : 0;
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      if (err !== undefined) error.path = error.path.slice(".val".length);
      // eslint-disable-next-line preserve-caught-error -- the message holds all of it
      throw new TypeError(`\`${name}\` returned a wrong value: ${error}`);
    }
  } catch (thrown) {
    for (const val of err === undefined ? [] : errForms(thrown, err)) {
      try {
        if (result) return placeValue(result, { tag: "err", val });
      } catch {
        // The next form may fit.
      }
    }
    return engine.crash(explain(thrown));
  }
}

/**
 * What a thrown value could be as an `err`, best first. A fault gets only forms that keep its explanation.
 * @param {unknown} thrown
 * @param {Convention["err"]} type
 */
function errForms(thrown, type) {
  const isFault = thrown instanceof Error && !("payload" in thrown) && !hasCode(thrown);
  if (type === null) return isFault ? [] : [undefined];
  const own = thrown instanceof Error ? ("payload" in thrown ? [thrown.payload] : []) : [thrown];
  if (!hasCode(thrown)) {
    const message = explain(thrown);
    return [...own, type === "string" ? message : { code: "internal", message }];
  }
  const { code, message } = thrown;
  return [
    ...own,
    ...(type === "string"
      ? [message]
      : [
          { code, message },
          { tag: code, val: message },
        ]),
  ];
}
