// Makes a new set of fixtures beside the old ones: node tests/compatibility/make.js NAME [BINARY]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { binary, guest, root, targetFolder } from "../mcp/support/paths.js";
import { answerOf, filesUnder, giveHostKey, keep, setsFolder, unpack, writeFile, ZERO_SEED } from "./sets.js";

const [name, program = binary] = process.argv.slice(2);
if (!/^\w[\w.-]*$/.test(name ?? "") || existsSync(join(setsFolder, name))) {
  console.error("Give a name that no set has yet, such as the version: node tests/compatibility/make.js NAME [BINARY]");
  process.exit(2);
}
/** Keys, locks and workspaces stay behind. */
const KEPT =
  /^(home\/(config\.toml|checkpoints\/.*\.(json|verified)|plugins\/.*\.wasm|.*\.db)|probe\.wasm|read\.(js|wasm)|continue\.js)$/;
const cargoHome = process.env.CARGO_HOME || join(homedir(), ".cargo");
const scratch = mkdtempSync(join(tmpdir(), "witmoot-fixtures-"));
const model = new Worker(new URL("../bench/agent_model.js", import.meta.url));
try {
  const [made, staged, reopened] = ["made", "staged", "reopened"].map((folder) => join(scratch, folder));
  const moreChecks = fill(made, (await once(model, "message"))[0]);
  for (const file of filesUnder(made).filter((file) => KEPT.test(file))) {
    const content = readFileSync(join(made, file));
    for (const path of [scratch, root, cargoHome, `${homedir()}/`])
      assert.ok(!content.includes(path), `${file} names ${path}`);
    keep(staged, file, content);
  }
  // The answers come from what was kept, so a file that was left behind shows now.
  unpack(staged, reopened);
  const checks = checksWith(moreChecks).map((args) => ({ args, answer: answerOf(args, runner(reopened)(...args)) }));
  keep(staged, "checks.json", Buffer.from(`${JSON.stringify(checks, null, 1)}\n`));
  cpSync(staged, join(setsFolder, name), { recursive: true });
  console.log(`Made tests/fixtures/versions/${name}, with ${checks.length} checks`);
} finally {
  await model.terminate();
  rmSync(scratch, { recursive: true, force: true });
}

function runner(cwd) {
  const env = {
    WITMOOT_HOME: join(cwd, "home"),
    WITMOOT_CACHE_DIR: join(targetFolder, "mcp-test-cache"),
    WITMOOT_AGENT: "fixture",
    WITMOOT_LIMIT_TIME: "5m",
    WITMOOT_SIGNING_KEY: `witmoot-secret-key:${ZERO_SEED}`,
  };
  return (...args) => execFileSync(resolve(program), args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** Returns the checks of features that not every version has. */
function fill(folder, modelUrl) {
  const witmoot = runner(folder);
  giveHostKey(folder);
  cpSync(new URL("scripts", import.meta.url), folder, { recursive: true });

  const probe = join(root, "tests/guests/probe");
  writeFile(join(folder, "bare.wasm"), withoutPaths(guest("probe")));
  cpSync(join(probe, "plugin.toml"), join(folder, "plugin.toml"));
  witmoot("plugin", "pack", "bare.wasm", "--wit", join(probe, "wit"), "-o", "probe.wasm");
  const [publisher] = /ed25519:[0-9a-f]{64}/.exec(witmoot("plugin", "sign", "probe.wasm"));
  witmoot("trust", "add", "example", publisher);
  witmoot("plugin", "install", "probe.wasm", "--yes");
  witmoot("script", "build", "read.js", "-o", "read.wasm");
  writeFile(join(folder, "read.wasm"), withoutPaths(join(folder, "read.wasm")));
  witmoot("plugin", "sign", "read.wasm");

  witmoot("plugin", "grant", "web", "--network", "https://api.example.com");
  witmoot("token", "create", "limited", "--role", "reader", "--allow", "thought.*");
  witmoot("token", "create", "former");
  witmoot("token", "revoke", "former");

  witmoot("provider", "add", "local", "--base-url", modelUrl);
  const { forgotten } = JSON.parse(witmoot("exec", "fill.js")).result;
  witmoot("provider", "remove", "local");
  witmoot("exec", "-e", 'tb.thought.forward({ content: "A detail that is to be redacted." })');
  witmoot("redact", String(JSON.parse(witmoot("timeline", "--json")).at(-1).seq), "--reason", "a test");
  witmoot("call", "memory.forget", JSON.stringify({ id: forgotten }));
  const has = (command) => witmoot("--help").includes(`\n  ${command} `);
  const checks = [...(has("replay") ? record(witmoot, folder) : []), ...(has("approvals") ? approve(witmoot) : [])];
  witmoot("verify");
  return checks;
}

/** It comes after the erasures, which destroy recordings. */
function record(witmoot, folder) {
  writeFile(join(folder, "home/config.toml"), '[replay]\nkeep = "100 years"\n');
  const { runId } = JSON.parse(witmoot("exec", "recorded.js"));
  return [
    ["runs", "show", runId, "--json"],
    ["replay", runId],
  ];
}

/** A request that is only approved would expire, so this one is used. */
function approve(witmoot) {
  const call = ["exec", "-e", 'tb.vars.delete({ name: "absent" }).then(() => "passed", (error) => error.code)'];
  witmoot("approvals", "require", "vars.delete");
  witmoot(...call);
  const [{ id }] = JSON.parse(witmoot("approvals", "list", "--json"));
  witmoot("approvals", "approve", id, "--reason", "Harmless");
  assert.equal(JSON.parse(witmoot(...call)).result, "passed");
  return [["approvals", "rules", "--json"], ["approvals", "show", id, "--json"], call];
}

/** Those that only read come first. */
function checksWith(more) {
  return [
    ["verify", "--json"],
    ["verify", "--system", "--json"],
    ["timeline", "--system", "--json"],
    ["token", "list", "--json"],
    ["trust", "list", "--json"],
    ["exec", "read.js"],
    ["exec", "read.wasm"],
    ...more,
    ["exec", "continue.js"],
    ["plugin", "remove", "probe"],
    ["plugin", "install", "probe.wasm", "--yes"],
    ["exec", "-e", 'tb.probe.read({ actions: [{ tag: "get", val: "kept" }] })'],
    ["redact", "1"],
    ["verify"],
    ["verify", "--system"],
  ];
}

/** Rust names source files in its panic messages. Overwriting their folders moves no other byte. */
function withoutPaths(file) {
  const folders = [`${cargoHome}/registry/src/[^/]+/`, `${homedir()}/`, root].map((path) =>
    path.replaceAll(".", "\\."),
  );
  const blanked = readFileSync(file, "latin1").replace(new RegExp(folders.join("|"), "g"), (path) =>
    "/".padStart(path.length, "_"),
  );
  return Buffer.from(blanked, "latin1");
}
