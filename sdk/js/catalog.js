// The read-only catalog. Each part is fetched from the host when it is first used.

import host from "./host.js";
import { custom } from "./inspect.js";

const DEFAULT_HITS = 5;
const MAX_HITS = 2 ** 32 - 1;

/**
 * @template T
 * @param {T} value
 * @returns {T}
 */
function deepFreeze(value) {
  if (typeof value !== "object" || value === null) return value;
  Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

/** @type {Partial<Record<Parameters<typeof host.read>[0], any>>} */
const sections = {};

/** @param {keyof typeof sections} name */
const section = (name) => (sections[name] ??= deepFreeze(JSON.parse(host.read(name))));

/** @returns {readonly string[]} */
export const operationNames = () => section("names");

/**
 * @param {string} name
 * @returns {Witmoot.Operation | null}
 */
function describe(name) {
  if (typeof name !== "string") throw new TypeError('describe takes an operation\'s name, such as "thought.forward"');
  return deepFreeze(JSON.parse(host.describe(name.replace(/^tb\./, "")) ?? "null"));
}

/**
 * @param {string} text
 * @param {number | { limit?: number }} [limit]
 * @returns {Witmoot.Hit[]}
 */
function find(text, limit) {
  if (typeof text !== "string") throw new TypeError('find takes words to look for, such as find("revise a thought")');
  const count = (typeof limit === "object" ? limit?.limit : limit) ?? DEFAULT_HITS;
  if (typeof count !== "number" || !(count >= 0)) throw new RangeError("find's limit must be a number, 0 or more");
  return JSON.parse(host.find(text, Math.min(Math.floor(count), MAX_HITS))).map(withSchemas);
}

/**
 * The schemas are not enumerable, so that a script that returns its hits gets a short reply.
 * @param {Witmoot.Hit} hit
 */
function withSchemas(hit) {
  /** @type {Witmoot.Operation | null} */
  let operation;
  for (const key of /** @type {const} */ (["inputSchema", "outputSchema"])) {
    Object.defineProperty(hit, key, { get: () => (operation ??= describe(hit.name))?.[key] });
  }
  return deepFreeze(hit);
}

/** @type {Witmoot.Catalog} */
export const catalog = {
  get operations() {
    return section("operations");
  },
  get prompts() {
    return section("prompts");
  },
  get resources() {
    return section("resources");
  },
  find,
  describe,
};
Object.defineProperty(catalog, custom, { value: () => ({ ...catalog }) });
// What a model tries when it has not read the description.
Object.defineProperty(catalog, "search", { value: find });
Object.freeze(catalog);
