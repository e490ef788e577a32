// Calls to operations, as promises that the event loop settles.

import host from "./host.js";
import { argumentsToJson } from "./json.js";
import { pendingTimers } from "./timers.js";

/** @import { Failure } from "./host.js" */
/** @import { Events } from "./loop.js" */

/** @type {Map<number, { resolve: (value: unknown) => void, reject: (error: Error) => void, site: Error }>} */
const started = new Map();
/** @type {WeakSet<object>} */
const failures = new WeakSet();

/**
 * @param {unknown} value
 * @returns {value is Witmoot.OperationError}
 */
export const isFailedCall = (value) => failures.has(/** @type {object} */ (value));

/**
 * @param {Error} site Made when the call was, for its stack.
 * @param {Failure} failure
 */
function toError(site, { code, message, operation, payload }) {
  site.message = message;
  failures.add(site);
  // A plugin in between passes on only the code and the message.
  const ids = code.startsWith("approval-") && message.match(/\bap_[0-9a-f]{12}\b/g);
  if (ids) Object.assign(site, { id: ids[0], ids });
  return Object.assign(site, { code, operation }, payload === undefined ? {} : { payload: JSON.parse(payload) });
}

/**
 * @param {string} operation
 * @param {unknown[]} values The arguments as the script gave them.
 * @returns {Promise<unknown>}
 */
export function call(operation, values) {
  try {
    if (values.length > 1) {
      const advice = `write tb.${operation}({ name: value, ... })`;
      throw new TypeError(`${operation} takes one object, but was given ${values.length} arguments; ${advice}`);
    }
    const ticket = host.start(operation, argumentsToJson(operation, values[0]));
    // A read or write is done by now. With no other event to keep in order, it can skip the event loop.
    const result = started.size === 0 && pendingTimers() === 0 ? host.settled() : undefined;
    if (result !== undefined) return Promise.resolve(result);
    const site = new Error("");
    return new Promise((resolve, reject) => started.set(ticket, { resolve, reject, site }));
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * Makes all of the calls, or none.
 * @param {{ operation: string, args: unknown }[]} requests
 * @returns {unknown[]}
 */
export function callAtomically(requests) {
  const outcome = host.batch(requests.map(({ operation, args }) => [operation, argumentsToJson(operation, args)]));
  if (outcome.failure) throw toError(new Error(""), outcome.failure);
  return JSON.parse(outcome.json);
}

/** @type {Events} */
export const callEvents = {
  busy: () => started.size > 0,
  wait(timeoutMs) {
    const finished = host.next(timeoutMs);
    const pending = finished && started.get(finished.ticket);
    if (!pending) return;
    started.delete(finished.ticket);
    if (finished.failure) pending.reject(toError(pending.site, finished.failure));
    else pending.resolve(JSON.parse(finished.json));
  },
};
