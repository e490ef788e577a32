// The reference servers from npm, and Witmoot itself, as upstream servers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Home, eventually } from "./support/home.js";
import { binary, root } from "./support/paths.js";
import { failure, scene } from "./support/upstream.js";
import { NEW, connect, test } from "./support/wire.js";

const bin = (name) => join(root, "node_modules", ".bin", name);
const EVERYTHING = bin("mcp-server-everything");

async function exercise(client) {
  const [echo, sum, image, weather] = await client.evaluate(`Promise.all([
    tb.mcp.all.echo({ message: "你好" }),
    tb.mcp.all.getSum({ a: 2, b: 3 }),
    tb.mcp.all["get-tiny-image"](),
    tb.mcp.all.getStructuredContent({ location: "Chicago" }),
  ])`);
  assert.deepEqual(echo, { content: [{ type: "text", text: "Echo: 你好" }] });
  assert.match(sum.content[0].text, /is 5/);
  const { data, mimeType } = image.content.find(({ type }) => type === "image");
  assert.deepEqual([mimeType, Buffer.from(data, "base64").toString("latin1", 1, 4)], ["image/png", "PNG"]);
  assert.deepEqual(weather.structuredContent, JSON.parse(weather.content[0].text));
  assert.match((await failure(client, `tb.mcp.all.getSum({ a: "two" })`)).message, /expected number/i);
}

test("server-everything on stdio: scripts, search, types, the flat surface and the ledger", async (t) => {
  const { home, client } = await scene(t);
  assert.match(await home.run("upstream", "add", "all", "--", EVERYTHING), /^Added all: \d\d tools, as mcp\.all\.\*/);
  await exercise(client);

  const { result: hit } = await client.call("witmoot_search", { code: `catalog.find("sum of two numbers")[0]` });
  assert.deepEqual(
    [hit.name, hit.sandboxed, hit.upstream],
    ["mcp.all.getSum", false, { server: "all", tool: "get-sum" }],
  );
  assert.match(hit.typescript, /^tb\.mcp\.all\.getSum\(args: \{ \/\*\* First number \*\/ a: number; /);

  const flat = await connect(home, { transport: "stdio", version: NEW, args: ["--surface", "flat"] });
  const listed = (await flat.result("tools/list")).tools.find(({ name }) => name === "mcp_all_getSum");
  assert.deepEqual([listed.inputSchema.required, listed.inputSchema.$schema], [["a", "b"], undefined]);
  const { content } = await flat.result("tools/call", { name: "mcp_all_getTinyImage" });
  assert.ok(content.some(({ type }) => type === "image"));

  const entries = await home.timeline();
  assert.doesNotMatch(JSON.stringify(entries), /你好|Chicago/);
  const echoes = entries.filter(({ operations }) => operations[0].name === "mcp.all.echo");
  assert.deepEqual(
    echoes.map(({ extensions }) => extensions.effect),
    [
      { kind: "upstream", phase: "intent" },
      { kind: "upstream", phase: "outcome", intent: echoes[0].seq },
    ],
  );
  await home.run("verify");

  writeFileSync(join(home.folder, "tb.d.ts"), await home.run("search", "--types"));
  writeFileSync(
    join(home.folder, "use.ts"),
    `const weather = await tb.mcp.all.getStructuredContent({ location: "Chicago" });
     export const degrees: number = weather.structuredContent.temperature;
     // @ts-expect-error
     await tb.mcp.all.getSum({ a: 1 });`,
  );
  const flags = ["--noEmit", "--strict", "--lib", "es2023", "--module", "es2022"];
  const checked = spawnSync(bin("tsc"), [...flags, "tb.d.ts", "use.ts"], { cwd: home.folder, encoding: "utf8" });
  assert.deepEqual([checked.stdout, checked.status], ["", 0]);
});

test("server-everything on HTTP, also after it restarts", async (t) => {
  const { home, client } = await scene(t, { output: "1 MiB" });
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  // It has no setting for its address, and would listen on all of them.
  const loopback = `import { Server } from "node:net";
    const { listen } = Server.prototype;
    Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest); };`;
  const start = async () => {
    const args = ["--import", `data:text/javascript,${encodeURIComponent(loopback)}`, EVERYTHING, "streamableHttp"];
    const server = home.spawn(args, { program: process.execPath, env: { PORT: port }, stdio: "pipe" });
    server.said = "";
    for (const output of [server.stdout, server.stderr]) output.on("data", (chunk) => (server.said += chunk));
    await eventually("it listens", () => /listening/.test(server.said));
    return server;
  };
  const server = await start();
  await home.run("upstream", "add", "all", "--url", `http://127.0.0.1:${port}/mcp`);
  await exercise(client);

  server.kill("SIGKILL");
  await server.exited;
  const restarted = await start();
  await exercise(client);

  assert.equal((await failure(client, `tb.mcp.all.echo({ message: "x".repeat(2 ** 21) })`)).code, "limit");

  const requests = () => restarted.said.split("POST").length;
  await client.evaluate(`tb.mcp.all.echo({ message: "still there?" })`);
  const before = requests();
  const underWay = failure(client, `tb.mcp.all.triggerLongRunningOperation({ duration: 90, steps: 900 })`);
  await eventually("the call arrives", () => requests() > before);
  await client.evaluate(`tb.mcp.all.echo({ message: "and now?" })`);
  restarted.kill("SIGKILL");
  assert.match((await underWay).message, /was lost, and may have carried out the call/);
  const { code, message } = await failure(client, `tb.mcp.all.echo({ message: "anyone?" })`);
  assert.equal(code, "upstream-unavailable");
  assert.match(message, /the request failed/);
});

test("server-memory keeps its graph where its variable says", async (t) => {
  const { home, client } = await scene(t);
  const file = join(home.folder, "graph.jsonl");
  await home.run("upstream", "add", "my-graph", "--env", `MEMORY_FILE_PATH=${file}`, "--", bin("mcp-server-memory"));
  const entities = [{ name: "cache", entityType: "service", observations: ["starts cold"] }];
  await client.evaluate(`tb.mcp.myGraph.create_entities(${JSON.stringify({ entities })})`);
  assert.match(readFileSync(file, "utf8"), /starts cold/);
  const found = JSON.parse(await home.run("call", "mcp.my-graph.searchNodes", `{"query": "cold"}`));
  assert.deepEqual(found.structuredContent.entities, entities);
});

test("another Witmoot is a server of the newest revision, on stdio and on HTTP", async (t) => {
  const { home, client } = await scene(t);
  const other = new Home(t);
  const variables = Object.entries(other.env).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
  await home.run("upstream", "add", "near", ...variables, "--", binary, "mcp", "--surface", "flat");
  await home.run("upstream", "add", "far", "--url", (await other.serve(["--surface", "flat"])).url.href);
  const servers = async () => JSON.parse(await home.run("upstream", "list", "--json"));
  for (const { name, revision } of await servers()) {
    assert.equal(revision, NEW);
    const thought = await client.evaluate(`tb.mcp.${name}.thought_forward({ content: "From afar" })`);
    assert.equal(thought.structuredContent.number, 1);
  }
  await other.run("plugin", "disable", "vars");
  await eventually("both lists follow", async () =>
    (await servers()).every(({ tools }) => !tools.includes("vars_get")),
  );
});
