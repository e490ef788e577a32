// What the fault tests share. They are small, unless FAULTS=full.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test as nodeTest } from "node:test";
import { binary } from "../mcp/support/paths.js";
import { replyOf, StdioWire } from "../mcp/support/wire.js";

export const sized = (quick, full) => (process.env.FAULTS === "full" ? full : quick);

/** They need /proc and bubblewrap. The time limit only turns a hang into a failure. */
export const test = (name, body) =>
  nodeTest(name, { timeout: sized(600_000, 3_600_000), skip: process.platform !== "linux" }, body);

/** A figure of /proc/PID/status, such as `VmHWM`, in MiB. */
export const memory = (child, field) =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024;

/** Starts a command, inside the program `under` if that is given with its arguments. */
export function start(home, args, { under = [], ...options } = {}) {
  const [program, ...rest] = [...under, binary, ...args];
  return home.spawn(rest, { ...options, program, env: { PATH: process.env.PATH, ...options.env } });
}

/** Runs a command to its end. `said` is all that it printed. */
export async function attempt(home, args, { stdin = "ignore", ...options } = {}) {
  const child = start(home, args, { ...options, stdio: [stdin, "pipe", "pipe"] });
  const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
  return { status, stdout, said: stdout + stderr };
}

/** Writes numbered thoughts to one session, and remembers which were acknowledged and which refused. */
export class Diary {
  acknowledged = new Set();
  refused = new Set();
  #count = 0;

  static async open(home) {
    const { id } = JSON.parse(await home.run("call", "thought.session.start"));
    return Object.assign(new Diary(), { home, sessionId: id });
  }

  connect(options) {
    return new StdioWire(start(this.home, ["mcp"], options)).open();
  }

  /** Writes a pair in one transaction, and gives the error if there is one. */
  async write(client, bytes = 0) {
    const name = String(++this.#count);
    const call = (half) =>
      `{ op: "thought.forward", args: { sessionId: "${this.sessionId}", content: "${name} ${half} ".padEnd(${bytes}, "z") } }`;
    const { result } = await client.send(client.scriptMessage(`await tb.batch([${call("a")}, ${call("b")}]); 1`));
    const { error } = replyOf(result);
    (error ? this.refused : this.acknowledged).add(name);
    return error;
  }

  /** In the order of the session. */
  async stored() {
    const script = `
      const names = [];
      for (let after; ; ) {
        const page = await tb.thought.session.get({ sessionId: "${this.sessionId}", limit: 1000, after });
        names.push(...page.thoughts.map(({ content }) => content.split(" ")[0]));
        if (!(after = page.next)) return names.join();
      }`;
    const env = { WITMOOT_LIMIT_RESULT: "10000000", WITMOOT_LIMIT_TIME: "10m" };
    const { status, stdout, said } = await attempt(this.home, ["exec", "-e", script], { env });
    assert.equal(status, 0, said);
    return JSON.parse(stdout).result.split(",").filter(Boolean);
  }

  /** All that was acknowledged is there, nothing that was refused, no half of a pair, and the ledger verifies. */
  async check() {
    const stored = await this.stored();
    const names = new Set(stored);
    assert.deepEqual(
      [...this.acknowledged].filter((name) => !names.has(name)),
      [],
      "lost",
    );
    assert.deepEqual(
      [...this.refused].filter((name) => names.has(name)),
      [],
      "stored, though refused",
    );
    assert.ok([...names].flatMap((name) => [name, name]).join() === stored.join(), "a pair is torn");
    const { status, said } = await attempt(this.home, ["verify"]);
    assert.equal(status, 0, said);
  }
}
