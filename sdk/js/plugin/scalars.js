// WIT's values of one word, between their bytes and JavaScript.

import { inspect } from "../inspect.js";

const MAX_QUOTED = 60;
const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const FLOAT_WORDS = ["NaN", "Infinity", "-Infinity"];
// Enough to tell any two f32 apart.
const F32_DIGITS = 9;

/**
 * How a type lies in memory.
 * @typedef {object} Codec
 * @property {number} size
 * @property {number} align
 * @property {(view: DataView, at: number) => any} load
 * @property {(view: DataView, at: number, value: any) => void} store Into zeroed bytes. It may throw a `Misfit`.
 */

/** A value that is not of its WIT type. It is no `Error`, as trying a value against a type should cost no stack. */
export class Misfit {
  /** Built from the inside out. */
  path = "";

  /**
   * @param {string} expected
   * @param {unknown} value
   */
  constructor(expected, value) {
    const given = value instanceof Promise ? "a promise; await it" : inspect(value, 0).slice(0, MAX_QUOTED);
    this.complaint = `must be ${expected}, not ${given}`;
  }

  toString() {
    return `${this.path === "" ? "the value" : `\`${this.path.replace(/^\./, "")}\``} ${this.complaint}`;
  }
}

/**
 * @param {number} size
 * @param {Codec["load"]} load
 * @param {Codec["store"]} store
 * @returns {Codec}
 */
const scalar = (size, load, store) => ({ size, align: size, load, store });

/**
 * @param {8 | 16 | 32} bits
 * @param {"Int" | "Uint"} sign
 */
function integer(bits, sign) {
  const [min, max] = sign === "Int" ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const [get, set] = /** @type {const} */ ([`get${sign}${bits}`, `set${sign}${bits}`]);
  return scalar(
    bits / 8,
    (view, at) => view[get](at, true),
    (view, at, value) => {
      if (!Number.isInteger(value) || value < min || value > max) {
        throw new Misfit(`a whole number from ${min} to ${max}`, value);
      }
      view[set](at, value, true);
    },
  );
}

/** @param {"Int" | "Uint"} sign */
function wideInteger(sign) {
  const [min, max] = sign === "Int" ? [-(2n ** 63n), 2n ** 63n - 1n] : [0n, 2n ** 64n - 1n];
  const [get, set] = /** @type {const} */ ([`getBig${sign}64`, `setBig${sign}64`]);
  return scalar(
    8,
    (view, at) => {
      const wide = view[get](at, true);
      return wide >= -MAX_SAFE && wide <= MAX_SAFE ? Number(wide) : String(wide);
    },
    (view, at, value) => {
      const isExact =
        typeof value === "string" ? /^-?\d+$/.test(value) : typeof value === "bigint" || Number.isSafeInteger(value);
      if (!isExact || BigInt(value) < min || BigInt(value) > max) {
        throw new Misfit(`a whole number from ${min} to ${max} (beyond 2^53, a string or a BigInt)`, value);
      }
      view[set](at, BigInt(value), true);
    },
  );
}

/** @param {any} value */
function toFloat(value) {
  if (typeof value !== "number" && !FLOAT_WORDS.includes(value)) throw new Misfit("a number", value);
  return Number(value);
}

/**
 * The shortest decimal that is this f32, so that a caller's 0.1 arrives as 0.1.
 * @param {number} float
 */
function shortest(float) {
  for (let digits = 1; digits <= F32_DIGITS && float !== 0; digits++) {
    const decimal = Number(float.toPrecision(digits));
    if (Math.fround(decimal) === float) return decimal;
  }
  return float;
}

/** @type {Record<string, Codec>} */
export const SCALARS = {
  bool: scalar(
    1,
    (view, at) => view.getUint8(at) !== 0,
    (view, at, value) => {
      if (typeof value !== "boolean") throw new Misfit("true or false", value);
      view.setUint8(at, Number(value));
    },
  ),
  u8: integer(8, "Uint"),
  u16: integer(16, "Uint"),
  u32: integer(32, "Uint"),
  u64: wideInteger("Uint"),
  s8: integer(8, "Int"),
  s16: integer(16, "Int"),
  s32: integer(32, "Int"),
  s64: wideInteger("Int"),
  f32: scalar(
    4,
    (view, at) => shortest(view.getFloat32(at, true)),
    (view, at, value) => {
      const float = toFloat(value);
      if (Number.isFinite(float) && !Number.isFinite(Math.fround(float))) throw new Misfit("within f32's range", value);
      view.setFloat32(at, float, true);
    },
  ),
  f64: scalar(
    8,
    (view, at) => view.getFloat64(at, true),
    (view, at, value) => view.setFloat64(at, toFloat(value), true),
  ),
  char: scalar(
    4,
    (view, at) => String.fromCodePoint(view.getUint32(at, true)),
    (view, at, value) => {
      if (typeof value !== "string" || !/^\P{Surrogate}$/u.test(value)) throw new Misfit("one character", value);
      view.setUint32(at, Number(value.codePointAt(0)), true);
    },
  ),
};
