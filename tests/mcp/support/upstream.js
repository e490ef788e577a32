import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./home.js";
import { binary } from "./paths.js";
import { program } from "./scripted-server.js";
import { connect } from "./wire.js";

/** A home whose commands have a PATH, with a client of `witmoot mcp` in it. */
export async function scene(t, limits) {
  const home = new Home(t, { time: "100s", ...limits });
  // As under a desktop client, the server itself has none.
  const client = await connect(home, { transport: "stdio" });
  home.env.PATH = process.env.PATH;
  return { home, client };
}

/** The scripted server, ready to be added. */
export function scripted(home, script = {}) {
  const folder = mkdtempSync(join(home.folder, "server-"));
  writeFileSync(join(folder, "log"), "");
  const server = {
    command: ["--", "node", program, folder],
    play: (script) => writeFileSync(join(folder, "script.json"), JSON.stringify(script)),
    /** The messages with that method which it has had. */
    had(wanted) {
      const lines = readFileSync(join(folder, "log"), "utf8").split("\n").slice(0, -1);
      return lines.map((line) => JSON.parse(line)).filter(({ method }) => method === wanted);
    },
  };
  server.play(script);
  return server;
}

export async function addScripted(home, name, script, ...flags) {
  const server = scripted(home, script);
  await home.run("upstream", "add", name, ...flags, ...server.command);
  return server;
}

export function setSecret(home, name, input) {
  assert.equal(spawnSync(binary, ["secret", "set", name], { env: home.env, input }).status, 0);
}

/** The error that a call throws. */
export const failure = (client, call) =>
  client.evaluate(`${call}.then(() => "it succeeded", ({ code, message, payload }) => ({ code, message, payload }))`);

/** An orphan may stay a zombie, where the first process reaps nobody. */
export const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
