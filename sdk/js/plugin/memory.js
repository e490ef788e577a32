// The allocations that values cross the component's edge in.

import engine from "./engine.js";

/** What `engine.place` aligns to. */
export const WORD = 8;

/** @type {[address: number, length: number][]} */
const placed = [];

/** @param {Uint8Array} bytes */
export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * Copies bytes to where the host can read them.
 * @param {Uint8Array} bytes
 */
export function place(bytes) {
  const address = engine.place(bytes);
  placed.push([address, bytes.length]);
  return address;
}

/**
 * Reads and frees what the host allocated.
 * @param {number} address
 * @param {number} length
 * @param {number} align
 */
export function take(address, length, align) {
  const bytes = engine.read(address, length);
  engine.free(address, length, align);
  return bytes;
}

/**
 * Frees whatever `work` places.
 * @template T
 * @param {() => T} work
 */
export function briefly(work) {
  const before = placed.length;
  try {
    return work();
  } finally {
    for (const [address, length] of placed.splice(before)) engine.free(address, length, WORD);
  }
}
