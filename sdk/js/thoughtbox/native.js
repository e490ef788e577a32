// What the tables of Thoughtbox's dialect share.

import { call } from "../calls.js";

/** @typedef {Record<string, (...values: any[]) => unknown>} Table */

/**
 * Calls an operation. A field that is undefined is left out.
 * @param {string} operation
 * @param {object} [args]
 * @returns {Promise<any>}
 */
export const native = (operation, args) => call(operation, [args]);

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
