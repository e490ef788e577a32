// Installs the globals that programs expect of the web and QuickJS lacks.

import { structuredClone } from "./clone.js";
import { console } from "./console.js";
import { crypto } from "./crypto.js";
import { TextDecoder, TextEncoder } from "./encoding.js";
import native from "./native.js";
import { timerGlobals } from "./timers.js";
import { URL, URLSearchParams } from "./url.js";

// QuickJS's own generator and clock origin are frozen in the snapshot.
Math.random = native.random;
const performance = {
  now: native.now,
  get timeOrigin() {
    return (timeOrigin ??= Date.now() - native.now());
  },
};
/** @type {number | undefined} */
let timeOrigin;

/** For a snapshot that is taken after a program has run. */
export function forgetTimeOrigin() {
  timeOrigin = undefined;
}

/** @param {Record<string, unknown>} globals */
export function defineGlobals(globals) {
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}

defineGlobals({ console, crypto, performance, structuredClone, TextDecoder, TextEncoder, URL, URLSearchParams });
defineGlobals(timerGlobals);
