// `AbortController` and `AbortSignal`.

import { timerGlobals } from "../timers.js";

/** @typedef {(event: { type: string, target: AbortSignal }) => void} Listener */

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

export class AbortSignal {
  /** @type {Set<Listener>} */
  #listeners = new Set();
  aborted = false;
  /** @type {unknown} */
  reason;
  /** @type {Listener | null} */
  onabort = null;

  static {
    abort = (signal, reason = new DOMException("the operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      Object.assign(signal, { aborted: true, reason });
      for (const listener of [signal.onabort, ...signal.#listeners]) listener?.({ type: "abort", target: signal });
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  /** @param {number} ms */
  static timeout(ms) {
    const [signal, reason] = [new AbortSignal(), new DOMException(`there was no answer in ${ms} ms`, "TimeoutError")];
    timerGlobals.setTimeout(() => abort(signal, reason), ms);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const signal = new AbortSignal();
    for (const source of signals) {
      if (source.aborted) abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @type {(type: string, listener: Listener) => void} */
  addEventListener(type, listener) {
    if (type === "abort") this.#listeners.add(listener);
  }

  /** @type {(type: string, listener: Listener) => void} */
  removeEventListener(type, listener) {
    if (type === "abort") this.#listeners.delete(listener);
  }
}

export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}
