// What the tables of Thoughtbox's dialect share.

import { call } from "../calls.js";

/** @typedef {Record<string, (...values: any[]) => unknown>} Table */

/**
 * Calls an operation. A field that is undefined is left out, and so is an error's signature, which is not the method's.
 * @param {string} operation
 * @param {object} [args]
 * @returns {Promise<any>}
 */
export const native = (operation, args) =>
  call(operation, [args]).catch((error) => {
    [error.message] = error.message.split(". The signature is ");
    throw error;
  });

/**
 * Thoughtbox leaves out a field that has no value, where an operation gives null.
 * @param {Record<string, unknown>} fields
 */
export const given = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));

/**
 * Every item of a paged list, since Thoughtbox has no pages.
 * @param {string} operation One that takes `after` and returns `next`.
 * @param {object} args
 * @param {string} field The list in its result.
 * @returns {Promise<any[]>}
 */
export async function everyItem(operation, args, field) {
  const items = [];
  let after;
  do {
    const page = await native(operation, { ...args, limit: 1000, after });
    items.push(...page[field]);
    after = page.next;
  } while (after);
  return items;
}

/**
 * @param {string} what A method of Thoughtbox's, or one of its options.
 * @param {string} advice
 */
export const unsupported = (what, advice) =>
  Object.assign(new Error(`Witmoot does not have Thoughtbox's ${what}; ${advice}`), { code: "unsupported" });

/**
 * The keys of an object that Thoughtbox knows. Anything else passes as it is, for the operation to judge.
 * @param {any} value
 * @param {string} keys Separated by spaces.
 */
export const pick = (value, keys) =>
  isObject(value) ? Object.fromEntries(keys.split(" ").map((key) => [key, value[key]])) : value;

/**
 * The arguments of a method that takes them in order, or as one object.
 * @param {string} method
 * @param {string[]} names
 * @param {unknown[]} values
 * @returns {any}
 */
export function named(method, names, values) {
  if (!isObject(values[0])) return Object.fromEntries(names.map((name, index) => [name, values[index]]));
  if (values.length === 1) return values[0];
  throw invalid(`tb.${method} takes (${names.join(", ")}) or one object, but not a mix of the two`);
}

/** @param {string} message */
export const invalid = (message) => Object.assign(new TypeError(message), { code: "invalid-argument" });

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
