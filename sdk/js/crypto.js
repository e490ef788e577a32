// `crypto`, as far as randomness goes. Every byte comes from the host.

import { bytesOf } from "./encoding.js";
import native from "./native.js";

// Set by the Web Cryptography standard.
const MAX_RANDOM_BYTES = 65536;

export const crypto = {
  /**
   * @template {ArrayBufferView} T
   * @param {T} array
   */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/Int|Uint/.test(Object.prototype.toString.call(array))) {
      throw new DOMException("getRandomValues takes an array of integers, such as a Uint8Array", "TypeMismatchError");
    }
    if (array.byteLength > MAX_RANDOM_BYTES) {
      throw new DOMException(`getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes`, "QuotaExceededError");
    }
    bytesOf(array).set(native.randomBytes(array.byteLength));
    return array;
  },

  randomUUID() {
    const bytes = native.randomBytes(16);
    // Version 4, variant 1.
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
