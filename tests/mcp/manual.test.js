// The manual's examples, run as they are printed. docs/proofs.md describes the method.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { commandLinesOf, faultsOf } from "./manual/commands.js";
import { examplesOf } from "./manual/examples.js";
import { scenes } from "./manual/scenes.js";
import { Home } from "./support/home.js";
import { root } from "./support/paths.js";
import { test } from "./support/wire.js";

const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);
const read = (page) => readFileSync(join(root, page), "utf8");
const runnable = pages.filter((page) => examplesOf(read(page)).some((example) => !example.notRun));

/** Follows a page on a network of its own, so that its ports are free and no example can reach another host. */
async function follow(t, page, text) {
  const home = new Home(t);
  const cache = home.env.WITMOOT_CACHE_DIR;
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const args = [
    ...["--ro-bind", "/", "/", "--dev", "/dev"],
    ...[home.folder, cache, "/proc", "/var/tmp"].flatMap((writable) => ["--bind", writable, realpathSync(writable)]),
    ...["--unshare-net", "--die-with-parent"],
    ...[process.execPath, join(root, "tests/mcp/manual/reader.js"), page],
  ];
  const { PATH, CARGO_TARGET_DIR = "" } = process.env;
  const reader = home.spawn(args, { program: "bwrap", env: { PATH, CARGO_TARGET_DIR }, stdio: "pipe" });
  reader.stdin.end(text);
  const [output, errors] = await Promise.all([reader.stdout, reader.stderr].map((stream) => readText(stream)));
  return { status: await reader.exited, output: output + errors };
}

for (const page of runnable) {
  test(`the examples of ${page} work`, async (t) => {
    const { status, output } = await follow(t, page, read(page));
    assert.equal(status, 0, output);
    for (const expected of scenes[page]?.prints ?? []) assert.match(output, expected);
  });
}

test("a failing example stops its page, and is named by its line", async (t) => {
  for (const [language, code] of [
    ["sh", "false && true"],
    ["sh", "false | cat"],
    ["sh", "true # exit 1"],
    ["sh", "witmoot serve --listen nowhere"],
    ["js", "await tb.thought.sideways()"],
  ]) {
    const page = ["```" + language, code, "```", "```sh", "echo went on", "```"].join("\n");
    const { status, output } = await follow(t, "page.md", page);
    assert.equal(status, 1, code);
    assert.match(output, /page\.md:2 failed/);
    assert.doesNotMatch(output, /went on/);
  }
});

test("each scene is of a page that is run", () => {
  assert.deepEqual(
    Object.keys(scenes).filter((page) => !runnable.includes(page)),
    [],
  );
});

test("every command line in the manual names real commands and flags", async (t) => {
  const home = new Home(t);
  const helps = new Map();
  async function helpOf(path) {
    const key = path.join(" ");
    if (!helps.has(key)) helps.set(key, await home.run(...path, "--help"));
    return helps.get(key);
  }
  async function faultsIn(text) {
    const faults = [];
    for (const words of await commandLinesOf(text, helpOf)) faults.push(...(await faultsOf(words, helpOf)));
    return faults;
  }

  assert.deepEqual(await faultsIn("`witmoot plugin ceiling raise`, `token list --xml`, `witmoot --as a runs|walks`"), [
    "`witmoot plugin ceiling` has no command `raise`",
    "`witmoot token list` has no flag `--xml`",
    "`witmoot` has no command `walks`",
  ]);
  const faults = [];
  for (const page of pages) faults.push(...(await faultsIn(read(page))).map((fault) => `${page}: ${fault}`));
  assert.deepEqual(faults, []);
});
