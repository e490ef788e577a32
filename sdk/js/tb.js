// `tb`: every operation, as a function at its dotted name.

import { call, callAtomically } from "./calls.js";
import { catalog, operationNames } from "./catalog.js";
import { custom } from "./inspect.js";
import { dialectMethod, dialectNames } from "./thoughtbox/dialect.js";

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
const namesUnder = (prefix) =>
  [...new Set([...operationNames(), ...dialectNames])].filter((name) => name.startsWith(prefix));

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

const refuse = () => {
  throw new TypeError("tb is read-only; keep your own values in variables");
};

/**
 * The proxy handler of what stands at a path. Any name below it can be reached, and the host judges
 * it when it is called, so a script that only calls operations never loads the catalog.
 */
class Namespace {
  /**
   * @param {string} path
   * @param {Map<string | symbol, unknown>} members
   */
  constructor(path, members) {
    this.path = path;
    this.members = members;
  }

  /**
   * @param {object} target
   * @param {string | symbol} key
   */
  get(target, key) {
    const known = this.members.get(key);
    if (known !== undefined || key === "then" || (key === "__esModule" && !this.path)) return known;
    if (typeof key === "symbol") return key === custom || key === Symbol.toPrimitive ? () => this.#print() : undefined;
    if (key === "toJSON") {
      return () => (this.path && this.ownKeys().length === 0 ? this.#print() : namesUnder(this.#prefix));
    }
    // `bind`, `name` and the like keep their meaning, unless an operation has taken the word.
    if (key in target && !this.has(target, key)) {
      return key === "toString" ? () => this.#print() : Reflect.get(target, key);
    }
    const member = namespace(this.#prefix + key);
    this.members.set(key, member);
    return member;
  }

  ownKeys() {
    const below = namesUnder(this.#prefix).map((name) => name.slice(this.#prefix.length).split(".")[0]);
    return [...new Set(this.path ? below : [...below, "batch", "call", "catalog"])];
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   */
  has(_, key) {
    return typeof key === "string" && this.ownKeys().includes(key);
  }

  /**
   * @param {object} target
   * @param {string | symbol} key
   */
  getOwnPropertyDescriptor(target, key) {
    return this.has(target, key) ? { value: this.get(target, key), enumerable: true, configurable: true } : undefined;
  }

  get #prefix() {
    return this.path && `${this.path}.`;
  }

  #print() {
    const [label, keys] = [`[tb${this.path && "."}${this.path}]`, this.ownKeys()];
    return keys.length > 0 ? `${label} { ${keys.join(", ")} }` : label;
  }
}

for (const trap of ["set", "defineProperty", "deleteProperty", "preventExtensions"]) {
  Reflect.set(Namespace.prototype, trap, refuse);
}

/**
 * @param {string} path
 * @param {Map<string, unknown>} members
 * @returns {any}
 */
function namespace(path, members = new Map()) {
  const target = path ? (dialectMethod(path) ?? ((/** @type {unknown[]} */ ...values) => call(path, values))) : {};
  const proxy = new Proxy(target, new Namespace(path, members));
  paths.set(proxy, path);
  return proxy;
}

/** @type {Map<string, unknown>} */
const rootMembers = new Map(Object.entries({ batch, call: callByName, catalog }));

/** @type {Witmoot.Tb} */
export const tb = namespace("", rootMembers);

// `tb` is also the SDK's module, from which scripts take `{ tb }` or `default`.
rootMembers.set("tb", tb).set("default", tb);

// Made now, the namespaces that most scripts use are in the snapshot.
for (const space of new Set(dialectNames.map((name) => name.split(".")[0]))) rootMembers.set(space, namespace(space));
