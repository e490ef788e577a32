// Thoughtbox's `tb.vars`, which takes its arguments in order. The operations' own form works too.

import { named, native } from "./native.js";

/** @type {import("./native.js").Table} */
export const vars = {
  set: (...values) => native("vars.set", named("vars.set", ["name", "value"], values)),
  get: (...values) => native("vars.get", named("vars.get", ["name"], values)),
  delete: (...values) => native("vars.delete", named("vars.delete", ["name"], values)),
};
