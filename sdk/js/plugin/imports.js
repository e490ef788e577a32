// The interfaces that the plugin imports, the host's and other plugins', as objects of functions.

import engine from "./engine.js";
import { PluginError, refuseWhileBuilding } from "./errors.js";
import { placeValue } from "./frames.js";
import { briefly, place, viewOf, WORD } from "./memory.js";
import { Misfit } from "./scalars.js";

/** @import { Convention } from "./frames.js" */
/** @import { Signature } from "./plan.js" */

/** @type {Map<string, Record<string, (...values: any[]) => any>>} */
const interfaces = new Map();

/** @param {string} name */
const withoutVersion = (name) => name.replace(/(?<=.)@.*/, "");

/**
 * An interface's functions. The object is empty until `bindImport` fills it.
 * @param {string} name
 */
export function imported(name) {
  const functions = interfaces.get(withoutVersion(name)) ?? {};
  interfaces.set(withoutVersion(name), functions);
  return functions;
}

/**
 * @param {number} index
 * @param {Signature} signature
 * @param {Convention} convention
 */
export function bindImport(index, signature, convention) {
  const title = `\`${signature.holder}.${signature.name}\``;
  imported(String(signature.interface))[signature.name] = (...values) => {
    refuseWhileBuilding(title);
    let returned;
    try {
      returned = briefly(() => call(index, convention, values));
    } catch (error) {
      throw error instanceof Misfit ? new TypeError(`${title} was given a wrong value: ${error}`) : error;
    }
    if (convention.err === undefined) return returned;
    if (returned.tag === "err") throw toError(returned.val, typeof convention.err === "number");
    return returned.val;
  };
}

/**
 * @param {number} index
 * @param {Convention} convention
 * @param {unknown[]} values
 */
function call(index, { parameters, flatParameters, result, flatResult }, values) {
  // The slot after the parameters says where a result that is not flat goes.
  const lastSlot = flatParameters ? parameters.size : WORD;
  const slots = new Uint8Array(lastSlot + WORD);
  const view = viewOf(slots);
  if (flatParameters) parameters.store(view, 0, values);
  else view.setUint32(0, placeValue(parameters, values), true);
  const area = result && !flatResult ? place(new Uint8Array(result.size)) : undefined;
  view.setUint32(lastSlot, area ?? 0, true);
  const frame = place(slots);
  engine.callImport(index, frame);
  return result?.load(viewOf(engine.read(area ?? frame, result.size)), 0);
}

/**
 * Finds a code and a message in an `err` of any type, as the host does for a script.
 * @param {any} payload
 * @param {boolean} isDefined Whether its type is one that WIT defines, so that a string is an enum's case.
 */
function toError(payload, isDefined) {
  const text = (/** @type {unknown[]} */ values) => values.find((value) => typeof value === "string");
  const code = text([payload?.code, payload?.tag, isDefined && payload]) ?? "failed";
  const message = text([payload, payload?.message, payload?.val, payload?.val?.message, JSON.stringify(payload)]);
  return new PluginError(code, message ?? "the function gave no reason", { payload });
}
