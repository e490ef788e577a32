// Where Thoughtbox's spellings stand on `tb`.

import { call } from "../calls.js";
import { catalog } from "../catalog.js";
import { hub } from "./hub.js";
import { knowledge } from "./knowledge.js";
import { unsupported } from "./native.js";
import { notebook } from "./notebook.js";
import { session } from "./session.js";
import { thought } from "./thought.js";
import { vars } from "./vars.js";

/** @typedef {(...values: unknown[]) => Promise<unknown>} Method */

/**
 * Thoughtbox's namespaces that have no counterpart, and what to do instead.
 * @type {Map<string, string>}
 */
const ABSENT = new Map([
  ["branch", "write on a branch with tb.thought({ branchId, branchFromThought, ... })"],
  ["claims", "record claims as entities with tb.knowledge, and link them with relations"],
  ["merge", "propose, review and merge with tb.hub"],
  ["observability", "use tb.session.list and tb.session.analyze, or `witmoot timeline`"],
  ["runbook", "put the steps in a notebook's cells, and run them in order"],
  ["theseus", "record the refactoring's steps with tb.thought"],
  ["ulysses", "record the debugging steps with tb.thought"],
]);

/**
 * A method may fail after an await, when the script's own line has left the stack.
 * @param {(...values: any[]) => unknown} method
 * @returns {Method}
 */
const located =
  (method) =>
  async (...values) => {
    const site = new Error("");
    try {
      return await method(...values);
    } catch (error) {
      if (error instanceof Error) error.stack = site.stack;
      throw error;
    }
  };

/** @type {Map<string, Method>} By dotted name. */
const methods = new Map([["thought", located(thought)]]);
for (const [space, table] of Object.entries({ session, hub, knowledge, notebook, vars })) {
  for (const [name, method] of Object.entries(table)) methods.set(`${space}.${name}`, located(method));
}

export const dialectNames = [...methods.keys()];

/**
 * What calling a name does, if it is Thoughtbox's or might be. An operation of that name comes first.
 * @param {string} path
 * @returns {Method | undefined}
 */
export function dialectMethod(path) {
  const dot = path.indexOf(".");
  const space = dot < 0 ? path : path.slice(0, dot);
  const advice = ABSENT.get(space);
  if (advice) return unlessOperation(path, () => Promise.reject(unsupported(`tb.${path}`, advice)));
  if (space !== "hub" || dot === path.lastIndexOf(".")) return methods.get(path);
  // Under `tb.hub`, any plugin answers too.
  const inner = path.slice(dot + 1);
  return unlessOperation(path, (values, error) =>
    catalog.describe(inner) ? call(inner, values) : Promise.reject(error),
  );
}

/**
 * @param {string} path
 * @param {(values: unknown[], error: unknown) => Promise<unknown>} otherwise
 */
const unlessOperation = (path, otherwise) =>
  located((...values) =>
    call(path, values).catch((error) => {
      if (error.code !== "unknown-operation" || error.operation !== path) throw error;
      return otherwise(values, error);
    }),
  );
