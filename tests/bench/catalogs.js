// Homes with many plugins. All are one component under different names, so it is compiled once.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { guest, root } from "../mcp/support/paths.js";

const operationsPerPlugin = 50;

/** Each matches a tenth to all of the operations, in a large catalog as in a small one. */
export const queries = [
  "cancel an order",
  "download the invoice as a document",
  "assign a support ticket to the team",
  "search help articles",
  "archive parcel",
  "add a remark",
  "invocie",
  "shop create",
];

/** A home with this many plugins, each signed and installed by the commands that a user would run. */
export function homeWithPlugins(subjects, count) {
  const home = subjects.home();
  const witmoot = (...args) => subjects.command(home, args);
  const [manifest, file] = [join(home, "plugin.toml"), join(home, "plugin.wasm")];
  witmoot("trust", "add", "bench", witmoot("key", "new", "bench").trim());
  for (let i = 1; i <= count; i++) {
    writeFileSync(manifest, `name = "shop-${i}"\nversion = "1.0.0"\ndescription = "The back office of shop ${i}"\n`);
    witmoot(
      "plugin",
      "pack",
      guest("wide"),
      "--manifest",
      manifest,
      "--wit",
      join(root, "tests/guests/wide/wit"),
      "-o",
      file,
    );
    witmoot("plugin", "sign", file, "--key", "bench");
    witmoot("plugin", "install", file, "--yes");
  }
  return home;
}

/** A server whose catalog has exactly this many operations. */
export async function serverWithOperations(subjects, count) {
  const home = homeWithPlugins(subjects, count / operationsPerPlugin);
  for (const { name, builtIn } of JSON.parse(subjects.command(home, ["plugin", "list", "--json"]))) {
    if (builtIn) subjects.command(home, ["plugin", "disable", name]);
  }
  const server = await subjects.witmoot(home);
  const search = async (code) => (await server.call("witmoot_search", { code })).result;
  assert.equal(await search("catalog.operations.length"), count);
  return {
    async findAll() {
      const hits = await search(`${JSON.stringify(queries)}.map((query) => catalog.find(query, 10).length)`);
      assert.deepEqual(hits, Array(queries.length).fill(10));
    },
  };
}
