// What is measured. Both servers are driven over stdio by the official client, and every reply is checked.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { binary, targetFolder } from "../mcp/support/paths.js";

const scriptOf = (server) => fileURLToPath(import.meta.resolve(`@modelcontextprotocol/${server}/dist/index.js`));
const peerScript = scriptOf("server-sequential-thinking");

export const thoughtText = "The hit rate fell after the deploy, so the cache probably starts cold; check its warm-up.";

const environment = (home) => ({
  WITMOOT_HOME: home,
  WITMOOT_PROJECT: "bench",
  WITMOOT_CACHE_DIR: join(targetFolder, "bench-cache"),
});

/** Starts the subjects of one row, and clears them away afterwards. */
export class Subjects {
  // Not in the temporary folder, which is often in memory, where a sync costs nothing.
  #folder = mkdtempSync(join(targetFolder, "bench-"));
  #closers = [];

  home() {
    return mkdtempSync(join(this.#folder, "home-"));
  }

  /** What a command of the binary prints. It throws if the command fails. */
  command(home, args) {
    return execFileSync(binary, args, { env: environment(home), encoding: "utf8", stdio: "pipe" });
  }

  async witmoot(home = this.home()) {
    const server = await this.#connect(binary, ["mcp"], environment(home));
    const execute = async (code) => (await server.call("witmoot_execute", { code })).result;
    let runs = 0;
    let thoughts = 0;
    return {
      ...server,
      execute,
      // Each script differs from the last, so that nothing keyed by its source can help.
      async trivial() {
        assert.equal(await execute(`return ${++runs} + 1`), runs + 1);
      },
      async think() {
        const { number } = await execute(`return tb.thought.forward({ content: "${thoughtText} ${++thoughts}" })`);
        assert.equal(number, thoughts);
      },
      async thinkInOneScript(count) {
        const number = await execute(`
          let last;
          for (let i = 1; i <= ${count}; i++) last = await tb.thought.forward({ content: "${thoughtText} " + (${thoughts} + i) });
          return last.number;`);
        assert.equal(number, (thoughts += count));
      },
      async startSession() {
        await execute(`await tb.thought.session.start({ title: "Benchmark" })`);
        thoughts = 0;
      },
    };
  }

  async peer() {
    const server = await this.#connect(process.execPath, [peerScript], { DISABLE_THOUGHT_LOGGING: "true" });
    let thoughts = 0;
    return {
      ...server,
      async think() {
        const thoughtNumber = ++thoughts;
        const reply = await server.call("sequentialthinking", {
          thought: `${thoughtText} ${thoughtNumber}`,
          thoughtNumber,
          totalThoughts: thoughtNumber + 1,
          nextThoughtNeeded: true,
        });
        assert.equal(reply.thoughtHistoryLength, thoughts);
      },
    };
  }

  /** MCP's reference memory server, started on a file that holds these entities. */
  memoryServer(entities) {
    const file = join(this.home(), "memory.jsonl");
    writeFileSync(file, entities.map((entity) => JSON.stringify({ type: "entity", ...entity })).join("\n"));
    return this.#connect(process.execPath, [scriptOf("server-memory")], { MEMORY_FILE_PATH: file });
  }

  /** A sampler of one bare synced commit, timed inside its own process, on the file system of the homes. */
  syncedCommit() {
    const program = join(targetFolder, "release", "examples", "synced-commit");
    const child = spawn(program, [join(this.home(), "bare.db")], { stdio: ["pipe", "pipe", "inherit"] });
    const closed = once(child, "close");
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.#closers.push(() => (child.stdin.end(), closed));
    return async () => {
      child.stdin.write(`${thoughtText}\n`);
      const { value, done } = await lines.next();
      assert.ok(!done, "synced-commit has exited");
      return Number(value);
    };
  }

  async close() {
    await Promise.all(this.#closers.map((close) => close()));
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #connect(command, args, env) {
    // The peer greets on stderr, which is therefore shown only when something fails.
    const transport = new StdioClientTransport({ command, args, env, stderr: "pipe" });
    let stderr = "";
    transport.stderr.on("data", (text) => (stderr += text));
    const client = new Client({ name: "bench", version: "1" });
    this.#closers.push(() => client.close());
    await client.connect(transport).catch((cause) => assert.fail(`${command}: ${cause.message}\n${stderr}`));
    return {
      pid: transport.pid,
      ping: () => client.ping(),
      close: () => client.close(),
      async call(name, args) {
        const { content, isError } = await client.callTool({ name, arguments: args });
        if (isError) assert.fail(`${name}: ${content[0].text}\n${stderr}`);
        return JSON.parse(content[0].text);
      },
    };
  }
}
