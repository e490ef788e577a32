// Where a function's parameters and result travel: in the slots of a frame, or behind an address in it.

import { Codecs } from "./codecs.js";
import { place, viewOf, WORD } from "./memory.js";

/** @import { Definition, Signature, Type } from "./plan.js" */
/** @import { Codec } from "./scalars.js" */

// Set by the canonical ABI.
const MAX_FLAT_PARAMETERS = 16;
const MAX_FLAT_RESULTS = 1;

/**
 * @typedef {object} Convention
 * @property {Codec} parameters As an array.
 * @property {boolean} flatParameters
 * @property {Codec | undefined} result
 * @property {boolean} flatResult
 * @property {Type | null | undefined} err If the result is a `result`: the type of its `err`, which may have none.
 */

/**
 * @param {Definition[]} types
 * @returns {(signature: Signature) => Convention}
 */
export function conventions(types) {
  const inMemory = new Codecs(types);
  const flat = new Codecs(types, inMemory);
  return ({ parameters, result }) => {
    const flatParameters = flat.sequence(parameters).size <= MAX_FLAT_PARAMETERS * WORD;
    const flatResult = result === null || flat.of(result).size <= MAX_FLAT_RESULTS * WORD;
    const returned = typeof result === "number" ? types[result] : undefined;
    return {
      parameters: (flatParameters ? flat : inMemory).sequence(parameters),
      flatParameters,
      result: result === null ? undefined : (flatResult ? flat : inMemory).of(result),
      flatResult,
      err: returned?.kind === "result" ? returned.cases[1][1] : undefined,
    };
  };
}

/**
 * Writes a value where the host can read it, and gives its address.
 * @param {Codec} codec
 * @param {unknown} value
 */
export function placeValue(codec, value) {
  const bytes = new Uint8Array(codec.size);
  codec.store(viewOf(bytes), 0, value);
  return place(bytes);
}
