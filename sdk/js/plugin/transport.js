// Requests under way, as promises that the event loop settles.

import engine from "./engine.js";

/** @import { Events } from "../loop.js" */
/** @import { AbortSignal } from "./abort.js" */
/** @import { Exchanged, HeaderList } from "./engine.js" */

// Each holds a few of the instance's handles. Any more wait their turn.
const MAX_UNDER_WAY = 32;

/** @typedef {{ method: string, url: string, headers: HeaderList, body: Uint8Array }} Outgoing */

/** @type {Map<number, Outgoing>} */
const waiting = new Map();
/** @type {Map<number, (ending: Exchanged) => void>} Those waiting, and those under way. */
const unsettled = new Map();
let lastTicket = 0;

/**
 * @param {Outgoing} request
 * @param {AbortSignal | null} signal
 * @returns {Promise<Exchanged>}
 */
export function exchange(request, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const ticket = ++lastTicket;
    const abort = () => {
      waiting.delete(ticket);
      unsettled.delete(ticket);
      engine.cancel(ticket);
      reject(signal?.reason);
      sendWaiting();
    };
    signal?.addEventListener("abort", abort);
    waiting.set(ticket, request);
    unsettled.set(ticket, (ending) => {
      signal?.removeEventListener("abort", abort);
      resolve(ending);
    });
    sendWaiting();
  });
}

function sendWaiting() {
  for (const [ticket, { method, url, headers, body }] of waiting) {
    if (unsettled.size - waiting.size >= MAX_UNDER_WAY) return;
    waiting.delete(ticket);
    settle(engine.send(ticket, method, url, headers, body));
  }
}

/** @param {Exchanged | undefined} ending */
function settle(ending) {
  if (!ending) return;
  unsettled.get(ending.ticket)?.(ending);
  unsettled.delete(ending.ticket);
}

/** @type {Events} */
export const httpEvents = {
  busy: () => unsettled.size > 0,
  wait(timeoutMs) {
    settle(engine.nextResponse(timeoutMs));
    sendWaiting();
  },
};
