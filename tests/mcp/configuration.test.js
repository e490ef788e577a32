// docs/configuration.md, against the binary and its source.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { root } from "./support/paths.js";
import { test } from "./support/wire.js";

const page = readFileSync(join(root, "docs/configuration.md"), "utf8");

test("the manual's example of a configuration file is accepted, and its table has every section", async (t) => {
  const home = new Home(t);
  const configure = (text) => writeFileSync(join(home.env.WITMOOT_HOME, "config.toml"), text);
  mkdirSync(home.env.WITMOOT_HOME, { mode: 0o700 });
  configure(/```toml\n(.*?)```/s.exec(page)[1]);
  await home.serve(["--log-format", "text"]);

  configure("[unknown]");
  const { stderr } = await home.run("exec", "-e", "1").catch((error) => error);
  const sections = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name).sort();
  assert.deepEqual(sections(page, /^\| `\[(\w+)\]`/gm), sections(stderr, /\[(\w+)\]/g));
});

test("the manual names every WITMOOT_ variable that the source does", () => {
  const files = readdirSync(join(root, "host"), { recursive: true }).filter((file) => file.endsWith(".rs"));
  const source = files.map((file) => readFileSync(join(root, "host", file), "utf8")).join("\n");
  const names = new Set([...source.matchAll(/"(WITMOOT_[A-Z_]*[A-Z])"/g)].map(([, name]) => name));
  assert.ok(names.has("WITMOOT_HOME"));
  assert.deepEqual(
    [...names].filter((name) => !page.includes(`\`${name}\``)),
    [],
  );
});
