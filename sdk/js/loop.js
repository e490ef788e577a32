// The event loop: microtasks, timers, and whatever the host is doing on the program's behalf.

import native from "./native.js";
import { fireDueTimer, pendingTimers, untilNextTimer } from "./timers.js";

/**
 * Work that the host has under way.
 * @typedef {object} Events
 * @property {() => boolean} busy
 * @property {(timeoutMs: number | undefined) => void} wait Delivers the next event, or sleeps out the timeout.
 */

/**
 * `uncaught` is a throw in a timer or microtask, and `stuck` a promise that nothing is left to settle.
 * @typedef {{ state: "fulfilled" | "rejected" | "uncaught" | "stuck", value?: unknown }} Ending
 */

let timersFinish = false;

/** From now on a program that succeeds goes on until its last timer has fired, as one does in Node. */
export function letTimersFinish() {
  timersFinish = true;
}

/**
 * Runs until `promise` has settled and the host's work is done. By default, no timer fires after that.
 * @param {Promise<unknown>} promise
 * @param {Events} events
 * @returns {Ending}
 */
export function runToEnd(promise, events) {
  /** @type {Ending | undefined} */
  let ending;
  promise.then(
    (value) => (ending ??= { state: "fulfilled", value }),
    (value) => (ending ??= { state: "rejected", value }),
  );
  const timersFire = () => !ending || (timersFinish && ending.state === "fulfilled");
  for (;;) {
    try {
      native.runJobs();
      const timeout = timersFire() ? untilNextTimer() : undefined;
      if (timeout === undefined && !events.busy()) break;
      if (timeout !== 0 || events.busy()) events.wait(timeout);
      if (timeout === undefined) continue;
      native.runJobs();
      if (timersFire()) fireDueTimer();
    } catch (value) {
      if (!ending || ending.state === "fulfilled") ending = { state: "uncaught", value };
    }
  }
  const dropped = pendingTimers();
  if (dropped > 0 && ending?.state === "fulfilled") {
    const timers = dropped === 1 ? "1 pending timer was" : `${dropped} pending timers were`;
    native.log("warn", `${timers} dropped when the script ended; await a timer for it to fire`);
  }
  return ending ?? { state: "stuck" };
}
