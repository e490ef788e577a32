// The global `catalog` in Thoughtbox's shape. Each part is made when it is first used.

import { catalog } from "../catalog.js";
import { custom } from "../inspect.js";
import { choices, descriptions, mainOperations } from "./descriptions.js";

/**
 * @param {string} name In camelCase.
 * @param {string} separator
 */
const words = (name, separator) => name.replace(/[A-Z]/g, (letter) => separator + letter.toLowerCase());

/** @param {string} name */
const titleOf = (name) => words(name, " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

/**
 * @param {string} module
 * @param {string} method
 */
function catalogName(module, method) {
  if (module === "thought") return "thoughtbox_thought";
  return (module === "hub" ? "" : `${module}_`) + words(method, "_");
}

/** @param {string} list */
function schemaOf(list) {
  /** @type {{ type: string, properties: Record<string, object>, required: string[] }} */
  const schema = { type: "object", properties: {}, required: [] };
  for (const argument of list.split(" ").filter(Boolean)) {
    const [name, written = "string"] = argument.replace("?", "").split(":");
    const type = choices[written] ?? written;
    schema.properties[name] = type.includes("|")
      ? { type: "string", enum: type.split("|") }
      : type === "any"
        ? {}
        : { type };
    if (!argument.endsWith("?")) schema.required.push(name);
  }
  return schema;
}

function operations() {
  /** @type {Record<string, Record<string, object>>} */
  const modules = Object.create(null);
  const shown = new Set(catalog.operations.map((/** @type {any} */ { name }) => name));
  for (const [module, methods] of Object.entries(descriptions)) {
    for (const [method, [category, list, description]] of Object.entries(methods)) {
      if (!shown.has(mainOperations[module][method])) continue;
      const call = module === "thought" ? "tb.thought" : `tb.${module}.${method}`;
      const entry = { title: titleOf(method), description, category, inputSchema: schemaOf(list), call };
      (modules[module] ??= {})[catalogName(module, method)] = entry;
    }
  }
  for (const { name, description, inputSchema } of catalog.operations) {
    const [module, ...rest] = name.split(".");
    if (Object.hasOwn(descriptions, module)) continue;
    const entry = { title: titleOf(rest.join(" ")), description, category: module, inputSchema, call: `tb.${name}` };
    (modules[module] ??= {})[words(name, "_").replaceAll(".", "_")] = entry;
  }
  return { ...modules };
}

/** @type {Record<string, () => unknown>} */
const parts = {
  publicTools: () => [
    { name: "thoughtbox_search", description: "Runs JavaScript over this catalog." },
    { name: "thoughtbox_execute", description: "Runs JavaScript that calls these operations on `tb`." },
  ],
  operations,
  prompts: () =>
    catalog.prompts.map((/** @type {any} */ { name, description, arguments: all }) => ({
      name,
      description,
      args: all.map((/** @type {any} */ argument) => argument.name),
    })),
  resources: () =>
    resources(false).map(({ name, uri, description, mimeType }) => ({ name, uri, description, mimeType })),
  resourceTemplates: () =>
    resources(true).map(({ name, uri, description, mimeType }) => ({ name, uriTemplate: uri, description, mimeType })),
};

/**
 * @param {boolean} templates
 * @returns {any[]}
 */
const resources = (templates) => catalog.resources.filter(({ uri }) => uri.includes("{") === templates);

export const thoughtboxCatalog = {};
for (const [name, make] of Object.entries(parts)) {
  /** @type {unknown} */
  let made;
  Object.defineProperty(thoughtboxCatalog, name, { get: () => (made ??= make()), enumerable: true });
}
Object.defineProperties(thoughtboxCatalog, {
  [custom]: { value: () => ({ ...thoughtboxCatalog }) },
  find: { value: catalog.find },
  describe: { value: catalog.describe },
});
Object.freeze(thoughtboxCatalog);
