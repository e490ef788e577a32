// Files, as far as the plugin's permission and the sandbox level reach.

import { bytesOf, TextEncoder } from "../encoding.js";
import native from "../native.js";
import engine from "./engine.js";
import { PluginError, refuseWhileBuilding } from "./errors.js";

/** @import { Content } from "@witmoot/plugin" */

/** @param {unknown} path */
function absolute(path) {
  refuseWhileBuilding("`files`");
  if (typeof path !== "string") throw new TypeError(`a path must be a string, not ${String(path)}`);
  // Joined to the workspace, it would name all of it.
  if (path === "") throw new PluginError("invalid-argument", 'a path cannot be empty; the workspace itself is "."');
  return path.startsWith("/") ? path : `/workspace/${path}`;
}

/** @param {Content} content */
export const toBytes = (content) =>
  typeof content === "string" ? new TextEncoder().encode(content) : bytesOf(content);

/** @type {typeof import("@witmoot/plugin").files} */
export const files = {
  readBytes: (path) => engine.files.read(absolute(path)),

  readText(path) {
    const text = native.decodeUtf8(files.readBytes(path), true);
    if (text === undefined) throw new PluginError("invalid-argument", `${absolute(path)} is not UTF-8 text`);
    return text;
  },

  write: (path, content) => engine.files.write(absolute(path), toBytes(content), false),
  append: (path, content) => engine.files.write(absolute(path), toBytes(content), true),
  list: (path = ".") => engine.files.list(absolute(path)),
  stat: (path) => engine.files.stat(absolute(path)),
  makeFolder: (path) => engine.files.makeFolder(absolute(path)),
  remove: (path, { recursive = false } = {}) => engine.files.remove(absolute(path), Boolean(recursive)),
  rename: (from, to) => engine.files.rename(absolute(from), absolute(to)),
};
