// `setTimeout` and its kin. The event loop fires them.

import native from "./native.js";

/** @typedef {{ id: number, due: number, interval: number | undefined, fire: () => void }} Timer */

const MAX_DELAY_MS = 2 ** 31 - 1;

/**
 * Soonest first. A cleared timer stays here until it reaches the front.
 * @type {Timer[]}
 */
const queue = [];
/** @type {Set<number>} */
const active = new Set();
let lastId = 0;

/** @param {Timer} timer */
function enqueue(timer) {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (queue[middle].due <= timer.due) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, timer);
}

/**
 * @param {unknown} callback
 * @param {unknown} delay
 * @param {unknown[]} values
 * @param {boolean} repeats
 */
function schedule(callback, delay, values, repeats) {
  if (typeof callback !== "function") throw new TypeError("a timer's first argument must be a function");
  const wait = Math.min(Math.max(Number(delay) || 0, 0), MAX_DELAY_MS);
  const id = ++lastId;
  active.add(id);
  enqueue({ id, due: native.now() + wait, interval: repeats ? wait : undefined, fire: () => callback(...values) });
  return id;
}

/** @param {unknown} id */
function clear(id) {
  active.delete(Number(id));
}

export const timerGlobals = {
  /** @type {(callback: unknown, delay?: unknown, ...values: unknown[]) => number} */
  setTimeout: (callback, delay, ...values) => schedule(callback, delay, values, false),
  /** @type {(callback: unknown, delay?: unknown, ...values: unknown[]) => number} */
  setInterval: (callback, delay, ...values) => schedule(callback, delay, values, true),
  /** @type {(callback: unknown, ...values: unknown[]) => number} */
  setImmediate: (callback, ...values) => schedule(callback, 0, values, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

export const pendingTimers = () => active.size;

export function clearTimers() {
  active.clear();
  queue.length = 0;
}

/** Whole milliseconds until the next timer is due, if there is one. */
export function untilNextTimer() {
  while (queue.length > 0 && !active.has(queue[0].id)) queue.shift();
  return queue.length > 0 ? Math.max(Math.ceil(queue[0].due - native.now()), 0) : undefined;
}

/** Fires the next timer, if it is due. */
export function fireDueTimer() {
  if (untilNextTimer() !== 0) return;
  const timer = /** @type {Timer} */ (queue.shift());
  if (timer.interval === undefined) active.delete(timer.id);
  else enqueue({ ...timer, due: native.now() + timer.interval });
  timer.fire();
}
