// `tb`: every operation, as a function at its dotted name.

import { call, callAtomically } from "./calls.js";
import { catalog, operationNames } from "./catalog.js";
import { custom } from "./inspect.js";

const BATCH_USAGE = 'tb.batch takes one array, such as [{ op: "thought.forward", args: { content: "..." } }]';

/**
 * The dotted name of `tb` and of each thing below it.
 * @type {WeakMap<object, string>}
 */
const paths = new WeakMap();

/** @param {unknown} value */
export const isPartOfTb = (value) => paths.has(/** @type {object} */ (value));

/**
 * An operation's name, from the name or from its function.
 * @param {unknown} operation
 */
const nameOf = (operation) =>
  typeof operation === "string" ? operation.replace(/^tb\./, "") : paths.get(/** @type {object} */ (operation));

/** @param {string} prefix */
const namesUnder = (prefix) => operationNames().filter((name) => name.startsWith(prefix));

/** @param {unknown[]} values */
async function batch(...values) {
  const [items] = values;
  if (values.length !== 1 || !Array.isArray(items)) throw new TypeError(BATCH_USAGE);
  const requests = Array.from(items, (item, index) => {
    if (item instanceof Promise) throw new TypeError(`item ${index} has already started; ${BATCH_USAGE}`);
    const { op, args, ...others } = item ?? {};
    const operation = nameOf(op);
    if (!operation) throw new TypeError(`item ${index} has no \`op\`; ${BATCH_USAGE}`);
    const [unknown] = Object.keys(others);
    if (unknown !== undefined) throw new TypeError(`item ${index} has the unknown key \`${unknown}\`; ${BATCH_USAGE}`);
    return { operation, args };
  });
  return callAtomically(requests);
}

/**
 * @param {unknown} operation
 * @param {unknown[]} values
 */
function callByName(operation, ...values) {
  const name = nameOf(operation);
  if (name) return call(name, values);
  return Promise.reject(new TypeError('tb.call takes a name first, as in tb.call("thought.forward", { ... })'));
}

/**
 * What stands at `path`. Any name below it can be reached, and the host judges it when it is called,
 * so a script that only calls operations never loads the catalog.
 * @param {string} path
 * @param {Map<string, unknown>} members
 * @returns {any}
 */
function namespace(path, members = new Map()) {
  const prefix = path && `${path}.`;
  const label = `[tb${path && "."}${path}]`;
  const target = path ? (/** @type {unknown[]} */ ...values) => call(path, values) : {};

  const keys = () => {
    const below = namesUnder(prefix).map((name) => name.slice(prefix.length).split(".")[0]);
    return [...new Set(path ? below : [...below, "batch", "call", "catalog"])];
  };
  const print = () => (keys().length > 0 ? `${label} { ${keys().join(", ")} }` : label);

  /** @param {string | symbol} key */
  function get(key) {
    if (typeof key === "symbol") return key === custom || key === Symbol.toPrimitive ? print : undefined;
    if (members.has(key)) return members.get(key);
    if (key === "then") return undefined;
    if (key === "toJSON") return () => (path && keys().length === 0 ? label : namesUnder(prefix));
    // `bind`, `name` and the like keep their meaning, unless an operation has taken the word.
    if (key in target && !keys().includes(key)) return key === "toString" ? print : Reflect.get(target, key);
    members.set(key, namespace(prefix + key));
    return members.get(key);
  }

  const refuse = () => {
    throw new TypeError("tb is read-only; keep your own values in variables");
  };
  const has = (/** @type {string | symbol} */ key) => typeof key === "string" && keys().includes(key);
  const proxy = new Proxy(target, {
    get: (_, key) => get(key),
    has: (_, key) => has(key),
    ownKeys: keys,
    getOwnPropertyDescriptor: (_, key) =>
      has(key) ? { value: get(key), enumerable: true, configurable: true } : undefined,
    set: refuse,
    defineProperty: refuse,
    deleteProperty: refuse,
    preventExtensions: refuse,
  });
  paths.set(proxy, path);
  return proxy;
}

/** @type {Map<string, unknown>} */
const rootMembers = new Map(Object.entries({ batch, call: callByName, catalog, __esModule: undefined }));

/** @type {Witmoot.Tb} */
export const tb = namespace("", rootMembers);

// `tb` is also the SDK's module, from which scripts take `{ tb }` or `default`.
rootMembers.set("tb", tb).set("default", tb);
