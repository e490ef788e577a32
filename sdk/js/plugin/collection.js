// The plugin's collections of JSON objects.

import { imported } from "./imports.js";

const DEFAULT_PAGE = 100;
const DEFAULT_HITS = 20;
const LARGEST_PAGE = 1000;
// A scan's first page is small, since many readers stop early.
const FIRST_PAGE = 16;
/** @type {Record<string, string>} */
const VALUE_CASES = { boolean: "flag", number: "number", string: "text" };

const store = imported("witmoot:host/store");

/** @import { Collection, Query, Range, StoredRecord } from "@witmoot/plugin" */

/** @type {(row: any) => StoredRecord} */
const toRecord = ({ key, body, seq, redacted }) => ({ key, value: body, seq, redacted });

/** @param {unknown} val */
function indexValue(val) {
  const tag = VALUE_CASES[typeof val];
  if (!tag) throw new TypeError(`an index holds booleans, numbers and strings, not ${String(val)}`);
  return { tag, val };
}

/**
 * A misspelt option would otherwise widen a query without a word.
 * @param {object} others
 */
function refuseUnknown(others) {
  const [name] = Object.keys(others);
  if (name !== undefined) throw new TypeError(`\`${name}\` is not an option here`);
}

/**
 * @param {string} collection
 * @param {Range} range
 */
function toRange(collection, range) {
  const { index, equals, min, max, prefix, ...others } = range;
  refuseUnknown(others);
  const bound = (/** @type {unknown} */ value) => (value === undefined || value === null ? null : indexValue(value));
  const fixed = "equals" in range ? [equals].flat() : [];
  return { collection, index, equals: fixed.map(indexValue), min: bound(min), max: bound(max), prefix };
}

/**
 * @param {string} name As the manifest declares it.
 * @returns {Collection}
 */
export function collection(name) {
  /** @param {string} key */
  function record(key) {
    const row = store.get(name, key);
    return row === null ? null : toRecord(row);
  }

  /**
   * @param {Query} [options]
   * @returns {{ records: StoredRecord[], next: string | null }}
   */
  function query({ descending = false, after, offset = 0, limit = DEFAULT_PAGE, ...range } = {}) {
    const { rows, next } = store.query(toRange(name, range), { descending, after, offset, limit });
    return { records: rows.map(toRecord), next };
  }

  return {
    record,
    query,
    get: (key) => record(key)?.value ?? null,
    put: (key, value) => store.put(name, key, value),
    delete: (key) => store.delete(name, key),
    count: (range = {}) => store.count(toRange(name, range)),

    *scan({ after, offset, limit: left = Infinity, ...options } = {}) {
      for (let size = FIRST_PAGE; left > 0; size = Math.min(size * 2, LARGEST_PAGE)) {
        const { records, next } = query({ ...options, after, offset, limit: Math.min(size, left) });
        yield* records;
        if (next === null) return;
        [after, offset, left] = [next, 0, left - records.length];
      }
    },

    search(text, { matching = "all", offset = 0, limit = DEFAULT_HITS, ...others } = {}) {
      refuseUnknown(others);
      const hits = /** @type {{ row: unknown, score: number }[]} */ (store.search(name, text, matching, offset, limit));
      return hits.map(({ row, score }) => ({ ...toRecord(row), score }));
    },
  };
}
