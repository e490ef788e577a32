import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { binary, targetFolder } from "./paths.js";

/** A throwaway Witmoot home, and the processes that one test runs in it. */
export class Home {
  #children = [];
  #cleanUps = [];

  /** `limits` are settings by name, such as `{ time: "2s" }`. */
  constructor(test, limits = {}) {
    this.folder = mkdtempSync(join(tmpdir(), "witmoot-mcp-"));
    this.cwd = this.folder;
    this.env = {
      HOME: this.folder,
      WITMOOT_HOME: join(this.folder, "home"),
      // Shared, so that the script engine compiles once.
      WITMOOT_CACHE_DIR: join(targetFolder, "mcp-test-cache"),
    };
    for (const [name, value] of Object.entries(limits)) {
      this.env[`WITMOOT_LIMIT_${name.toUpperCase().replaceAll("-", "_")}`] = String(value);
    }
    test.after(async () => {
      for (const cleanUp of this.#cleanUps) await cleanUp();
      for (const child of this.#children) child.kill("SIGKILL");
      await Promise.all(this.#children.map((child) => child.exited));
      rmSync(this.folder, { recursive: true, force: true });
    });
  }

  atEnd(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  /** The child's `exited` gives its exit code, or the signal that ended it. */
  spawn(args, { program = binary, env = {}, stdio = ["pipe", "pipe", "inherit"] } = {}) {
    const child = spawn(program, args, { cwd: this.cwd, env: { ...this.env, ...env }, stdio });
    child.exited = once(child, "close").then(([code, signal]) => code ?? signal);
    this.#children.push(child);
    return child;
  }

  /** Runs a command to its end and gives its output. It rejects, with `stderr`, if the command fails. */
  async run(...args) {
    const running = promisify(execFile)(binary, args, { cwd: this.cwd, env: this.env, timeout: 60_000 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  async timeline(...args) {
    return JSON.parse(await this.run("timeline", "--json", ...args));
  }

  /** Starts `witmoot serve`, and gives the child with its `url`, and the promise of its `consoleLink`. */
  async serve(args = [], listen = "127.0.0.1:0") {
    const child = this.spawn(["serve", "--listen", listen, ...args], { stdio: ["ignore", "inherit", "pipe"] });
    let gotLink;
    child.consoleLink = new Promise((resolve) => (gotLink = resolve));
    child.url = await new Promise((resolve, reject) => {
      createInterface({ input: child.stderr }).on("line", (line) => {
        const url = /^Listening on (\S+)/.exec(line)?.[1];
        const link = /^The console is at (\S+)/.exec(line)?.[1];
        if (url) resolve(new URL(url));
        else if (link) gotLink(new URL(link));
        else console.error(line);
      });
      child.exited.then((code) => reject(new Error(`witmoot serve exited with ${code}`)), reject);
    });
    return child;
  }
}

/** Polls until `check` gives something truthy. The deadline only turns a hang into a failure. */
export async function eventually(what, check) {
  const deadline = Date.now() + 60_000;
  while (!(await check())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
