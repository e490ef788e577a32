// The module `@witmoot/plugin`. Its parts take their types from what a new project is given.

/// <reference path="../../templates/js/witmoot-plugin.d.ts" />

import { imported } from "./imports.js";

export { console as log } from "../console.js";
export { collection } from "./collection.js";
export { PluginError } from "./errors.js";
export { files } from "./files.js";

export const caller = imported("witmoot:host/caller");
export const ledger = imported("witmoot:host/ledger");
export const model = imported("witmoot:host/model");
export const scripts = imported("witmoot:host/scripts");
export const secrets = imported("witmoot:host/secrets");
export const settings = imported("witmoot:host/settings");
export const signing = imported("witmoot:host/signing");

const records = imported("witmoot:host/store");

/** @type {typeof import("@witmoot/plugin").erase} */
export const erase = (ids, reason = "") => records.erase(ids, reason);

const operations = imported("witmoot:host/catalog");

/** @type {typeof import("@witmoot/plugin").catalog} */
export const catalog = { call: (operation, args = {}) => operations.call(operation, args) };

const sharedStore = imported("witmoot:host/shared");

/** @type {typeof import("@witmoot/plugin").shared} */
export const shared = { call: (operation, args = {}) => sharedStore.call(operation, args) };
