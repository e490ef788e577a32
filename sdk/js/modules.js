// Runs ES modules, such as a notebook's cells, with what a script has.

import linker from "./linker.js";
import { letTimersFinish } from "./loop.js";
import { thrown } from "./origins.js";
import { SDK_NAMES, USE_OPERATIONS } from "./require.js";
import { candidates, isRelative, join } from "./specifiers.js";
import { tb } from "./tb.js";
import { defineGlobals } from "./web.js";

const SELF = "witmoot/modules.js";
const SDK = "witmoot/sdk.js";

/** Node's commonest modules that can be named without `node:`. */
const NODE_MODULES = new Set(
  `assert buffer child_process cluster crypto dgram dns events fs http http2 https module net os path perf_hooks process
  querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib`.split(/\s+/),
);

/** @type {Map<string, string>} */
const sources = new Map();

/**
 * The script that runs the first module, and gives its default export.
 * @param {[path: string, source: string][]} modules
 */
export function toScript(modules) {
  for (const [path, source] of modules) sources.set(`./${path}`, source);
  linker.setLoader(resolve, sourceOf);
  letTimersFinish();
  defineGlobals({ require, $witmoot: { thrown } });
  // A script's function would be called. A module's is there for others to import.
  return () => import(`./${modules[0][0]}`).then(({ default: value }) => (isFunction(value) ? undefined : value));
}

/** @param {unknown} value */
const isFunction = (value) => typeof value === "function";

/** @param {unknown} name */
function require(name) {
  const specifier = String(name);
  if (SDK_NAMES.includes(specifier)) return tb;
  const why = isRelative(specifier) ? "it is an ES module, so use `import`" : whyAbsent(specifier);
  throw new Error(`cannot require "${specifier}": ${why}`);
}

/**
 * @param {string} importer
 * @param {string} specifier
 */
function resolve(importer, specifier) {
  if (importer === SELF || importer === SDK) return specifier;
  if (SDK_NAMES.includes(specifier)) return SDK;
  // Code from `eval` has no path of its own.
  const path = isRelative(specifier) ? join(sources.has(importer) ? importer : "./", specifier) : undefined;
  const name = path && candidates(path).find((candidate) => sources.has(candidate));
  if (name) return name;
  const why = isRelative(specifier) ? "there is no such module" : whyAbsent(specifier);
  throw new Error(`cannot import "${specifier}": ${why}${placeOfImport(importer, specifier)}`);
}

/** @param {string} specifier One that is not relative. */
function whyAbsent(specifier) {
  if (specifier.startsWith("node:") || NODE_MODULES.has(specifier.split("/")[0])) {
    return `Node's built-ins are not here; ${USE_OPERATIONS}`;
  }
  if (/^(\/|https?:|file:|data:)/.test(specifier) || /^[^/]+\.m?[jt]s$/.test(specifier)) {
    const own = `./${specifier.split("/").pop()}`;
    return `npm packages, files and URLs cannot be loaded; name a module of your own as "${own}"`;
  }
  return `npm packages are not here; ${USE_OPERATIONS}`;
}

/**
 * QuickJS does not say which line asks for a module.
 * @param {string} importer
 * @param {string} specifier
 */
function placeOfImport(importer, specifier) {
  const lines = sources.get(importer)?.split("\n");
  if (!lines) return "";
  const quoted = ['"', "'", "`"].map((quote) => quote + specifier + quote);
  const index = lines.findIndex((line) => /\b(import|from)\b/.test(line) && quoted.some((it) => line.includes(it)));
  return ` (${importer.slice(2)}${index < 0 ? "" : `:${index + 1}`})`;
}

/** @param {string} name */
function sourceOf(name) {
  if (name !== SDK) return linker.prepare(name.slice(2), sources.get(name) ?? "");
  const members = [...new Set([...Object.keys(tb), "tb", "default"])].map((key) => JSON.stringify(key));
  const exports = members.map((key, index) => `const $${index} = tb[${key}]; export { $${index} as ${key} };`);
  return `import { tb } from "witmoot/tb.js"; ${exports.join(" ")}`;
}
