// Does a new user's first jobs with an installed binary, in an empty folder and home: node try.mjs BINARY
// It needs only Node, so that it can run where the sources are not.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const binary = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), "witmoot-try-"));
const inherited = Object.entries(process.env).filter(([name]) => !/^(WITMOOT|THOUGHTBOX)_/.test(name));
const options = {
  cwd: join(scratch, "work"),
  env: {
    ...Object.fromEntries(inherited),
    WITMOOT_HOME: join(scratch, "home"),
    WITMOOT_CACHE_DIR: join(scratch, "cache"),
  },
  // It only turns a hang into a failure.
  timeout: 600_000,
};
const witmoot = (...args) => execFileSync(binary, args, { ...options, encoding: "utf8" });
const think = (content) => `(await tb.thought.forward({ content: "${content}" })).content`;

const jobs = {
  "a script"() {
    assert.equal(JSON.parse(witmoot("exec", "-e", think("From a script"))).result, "From a script");
  },

  "MCP on stdio": () =>
    running(["mcp"], ["pipe", "pipe", "inherit"], async (server) => {
      const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
      const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
      async function ask(method, params) {
        send({ id: method, method, params });
        return JSON.parse((await lines.next()).value).result;
      }
      await ask("initialize", {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo: { name: "trial", version: "1" },
      });
      send({ method: "notifications/initialized" });
      assert.deepEqual((await ask("tools/list")).tools.map(({ name }) => name).toSorted(), [
        "witmoot_execute",
        "witmoot_search",
      ]);
      const { content } = await ask("tools/call", {
        name: "witmoot_execute",
        arguments: { code: think("From a client") },
      });
      assert.equal(JSON.parse(content[0].text).result, "From a client");
    }),

  "the ledger"() {
    assert.ok(JSON.parse(witmoot("verify", "--json")).ok);
    assert.match(witmoot("timeline"), /From a script[^]*From a client/);
  },

  "the console": () =>
    running(["serve", "--listen", "127.0.0.1:0"], ["ignore", "inherit", "pipe"], async (server) => {
      let url;
      for await (const line of createInterface({ input: server.stderr }))
        if ((url = /^Listening on (\S+)/.exec(line)?.[1])) break;
      assert.ok(url, "the server did not start");
      const page = await fetch(new URL("/", url), { headers: { accept: "text/html" } });
      assert.equal(page.status, 200);
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(await page.text()) ?? assert.fail("the page has no script");
      const loaded = await fetch(new URL(script, page.url));
      assert.match(`${loaded.status} ${loaded.headers.get("content-type")}`, /^200 .*javascript/);
    }),
};

async function running(args, stdio, use) {
  const child = spawn(binary, args, { ...options, stdio });
  const exited = once(child, "exit");
  try {
    await use(child);
  } finally {
    child.kill();
    await exited;
  }
}

try {
  mkdirSync(options.cwd);
  for (const [name, job] of Object.entries(jobs)) {
    await job();
    console.log(`ok: ${name}`);
  }
  assert.deepEqual(readdirSync(options.cwd), []);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
