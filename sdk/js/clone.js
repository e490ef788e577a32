// `structuredClone`.

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const UNCLONEABLE = [Promise, WeakMap, WeakSet, WeakRef];

/**
 * @template T
 * @param {T} value
 * @param {{ transfer?: ArrayBuffer[] }} [options]
 * @returns {T}
 */
export function structuredClone(value, options) {
  const result = clone(value, new Map());
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return result;
}

/**
 * @param {any} value
 * @param {Map<object, object>} copies
 * @returns {any}
 */
function clone(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") throw refusal(typeof value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);

  const whole = cloneLeaf(value, copies);
  const copy = whole ?? emptyLike(value);
  copies.set(value, copy);
  if (whole) return whole;
  if (value instanceof Map) {
    for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  } else if (value instanceof Set) {
    for (const item of value) copy.add(clone(item, copies));
  } else {
    const enumerable = !(value instanceof Error);
    for (const key of enumerable ? Object.keys(value) : ["stack", "cause"].filter((name) => name in value)) {
      // Assignment would mistake the key `__proto__` for the prototype.
      const property = { value: clone(value[key], copies), enumerable, writable: true, configurable: true };
      Object.defineProperty(copy, key, property);
    }
  }
  return copy;
}

/**
 * Copies an object that cannot be part of a cycle.
 * @param {any} value
 * @param {Map<object, object>} copies
 */
function cloneLeaf(value, copies) {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === Array.prototype) return undefined;
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof DataView) return new DataView(clone(value.buffer, copies), value.byteOffset, value.byteLength);
  if (ArrayBuffer.isView(value)) {
    const { buffer, byteOffset, length, [Symbol.toStringTag]: kind } = /** @type {Uint8Array} */ (value);
    return new globalThis[kind](clone(buffer, copies), byteOffset, length);
  }
  if ([Number, String, Boolean, BigInt].some((box) => value instanceof box)) return Object(value.valueOf());
  if (UNCLONEABLE.some((kind) => value instanceof kind)) throw refusal(value[Symbol.toStringTag]);
  return undefined;
}

/**
 * @param {object} value
 * @returns {any}
 */
function emptyLike(value) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Error) return new (ERRORS.find(({ name }) => name === value.name) ?? Error)(value.message);
  return {};
}

/** @param {string} kind */
const refusal = (kind) => new DOMException(`a ${kind} cannot be cloned`, "DataCloneError");
