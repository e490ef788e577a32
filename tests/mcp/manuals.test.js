// Completions and man pages, and what a release says of itself.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "./support/exports.js";
import { Home } from "./support/home.js";
import { root } from "./support/paths.js";
import { test } from "./support/wire.js";

test("bash completes commands and flags, even while the configuration is broken", async (t) => {
  const home = new Home(t);
  mkdirSync(home.env.WITMOOT_HOME);
  writeFileSync(join(home.env.WITMOOT_HOME, "config.toml"), "not = [toml");
  writeFileSync(join(home.folder, "script"), await home.run("completions", "bash"));
  const ask = `. ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _witmoot "$1" "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[@]}"`;
  const complete = (line) =>
    execFileSync("bash", ["-c", ask, "-", ...line.split(" ")], { cwd: home.folder, encoding: "utf8" });
  assert.equal(complete("witmoot timel"), "timeline\n");
  assert.equal(complete("witmoot plugin install --allow-un"), "--allow-unsigned\n");

  for (const shell of ["zsh", "fish", "PowerShell", "elvish"])
    assert.match(await home.run("completions", shell), /allow-unsigned/);
  await assert.rejects(home.run("completions", "csh"), /possible values: bash/);
});

test("each command that a man page points to has its own page", async (t) => {
  const home = new Home(t);
  await home.run("man", "new/man1");
  const folder = join(home.folder, "new/man1");
  const pages = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8").replaceAll("\\-", "-"));
  const named = pages.join("\n").match(/^witmoot-[\w-]+(?=\(1\)$)/gm);
  assert.ok(named.includes("witmoot-plugin-install"));
  assert.deepEqual(
    named.filter((name) => !existsSync(join(folder, `${name}.1`))),
    [],
  );
});

test("server.json has the binary's version, and a release's copy names its bundles by digest", async (t) => {
  const home = new Home(t);
  const version = (await home.run("--version")).trim().split(" ")[1];
  const bundle = `witmoot-${version}-linux-x86_64.mcpb`;
  writeFileSync(join(home.folder, bundle), "content");
  const describe = (tag) =>
    execFileSync(process.execPath, [join(root, "release/registry.js"), "team/repo", tag, bundle], {
      cwd: home.folder,
      stdio: "pipe",
    });
  const { name, packages } = JSON.parse(describe(`v${version}`));
  assert.equal(name, "io.github.team/witmoot");
  assert.equal(packages[0].identifier, `https://github.com/team/repo/releases/download/v${version}/${bundle}`);
  assert.equal(packages[0].fileSha256, sha256("content"));
  assert.throws(() => describe("v0.0.0"), /server\.json is of/);
});
