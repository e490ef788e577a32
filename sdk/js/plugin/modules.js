// Finds the modules that a plugin imports. A project's module is named by its path, after `./`.

import { candidates, isRelative, join } from "../specifiers.js";
import engine from "./engine.js";
import { imported } from "./imports.js";

const SDK = "@witmoot/plugin";
const INTERFACE = "interface:";
const BUNDLE = `bundle packages into the entry, for example with \`esbuild --bundle --format=esm --external:${SDK}\``;

/** @type {Set<string>} */
const found = new Set();
/** @type {Map<string, string>} Those that have yet to be compiled. */
const sources = new Map();

/**
 * @param {string} importer
 * @param {string} specifier
 */
function resolve(importer, specifier) {
  if (!importer.startsWith("./")) return specifier.startsWith("./") ? (find(specifier) ?? specifier) : specifier;
  if (specifier === SDK) return "witmoot/plugin/sdk.js";
  const refusal = (/** @type {string} */ why) => new Error(`${importer.slice(2)} cannot import "${specifier}": ${why}`);
  if (!isRelative(specifier)) {
    if (Object.keys(imported(specifier)).length > 0) return INTERFACE + specifier;
    if (specifier.startsWith("node:")) throw refusal(`a plugin does not run on Node; use \`fetch\` and "${SDK}"`);
    throw refusal(specifier.includes(":") ? "the plugin's world imports no such interface" : BUNDLE);
  }
  const path = join(importer, specifier);
  if (path === undefined) throw refusal("it is outside the project's folder");
  const name = find(path);
  if (name !== undefined) return name;
  throw refusal(engine.isBuilding() ? "there is no such module" : "it was not built in; import it at the top level");
}

/** @param {string} path */
function find(path) {
  for (const name of candidates(path)) {
    if (found.has(name)) return name;
    const source = engine.isBuilding() ? engine.readModule(name.slice(2)) : undefined;
    if (source === undefined) continue;
    found.add(name);
    sources.set(name, source);
    return name;
  }
  return undefined;
}

/** @param {string} name */
function sourceOf(name) {
  if (name.startsWith(INTERFACE)) return interfaceModule(name.slice(INTERFACE.length));
  const source = sources.get(name);
  if (source === undefined) throw new Error(`${name} cannot be loaded`);
  sources.delete(name);
  return source;
}

/** @param {string} name */
function interfaceModule(name) {
  // A function may be named `delete`, which no variable can be.
  const exports = Object.keys(imported(name)).map((key) => `const $${key} = all.${key}; export { $${key} as ${key} };`);
  return `import { imported } from "witmoot/plugin/imports.js";
    const all = imported(${JSON.stringify(name)}); ${exports.join(" ")}`;
}

/**
 * Runs the entry module, with all that it imports.
 * @param {string} path
 */
export function importEntry(path) {
  engine.setLoader(resolve, sourceOf);
  return import(`./${path}`);
}
