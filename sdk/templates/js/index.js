// Each function that wit/plugin.wit exports is exported here, in camelCase.

import { PluginError, settings } from "@witmoot/plugin";

/** @param {string} name */
export function hello(name) {
  if (name.trim() === "") throw new PluginError("invalid-argument", "The name is empty; say whom to greet.");
  return `${settings.get("greeting")}, ${name}!`;
}
