import assert from "node:assert/strict";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Home, eventually } from "./support/home.js";
import { binary } from "./support/paths.js";
import { NEW, connect, test } from "./support/wire.js";

const FLAT = ["--surface", "flat"];
const libraries = {
  "@modelcontextprotocol/sdk": { Client, StdioClientTransport, StreamableHTTPClientTransport },
  "@modelcontextprotocol/client": { ...v2, ...v2Stdio, options: { versionNegotiation: { mode: { pin: NEW } } } },
};

async function start(home, library, transport, options) {
  const client = new library.Client({ name: "flat-test", version: "1" }, { ...library.options, ...options });
  home.atEnd(() => client.close());
  await client.connect(
    transport === "http"
      ? new library.StreamableHTTPClientTransport((await home.serve(FLAT)).url)
      : new library.StdioClientTransport({ command: binary, args: ["mcp", ...FLAT], env: home.env, cwd: home.folder }),
  );
  return client;
}

const wire = (home, ...args) => connect(home, { transport: "stdio", version: NEW, args: [...FLAT, ...args] });
const call = (client, name, args) => client.result("tools/call", { name, arguments: args });

for (const [name, library] of Object.entries(libraries)) {
  for (const transport of ["stdio", "http"]) {
    test(`${name} calls operations as tools, and follows the catalog (${transport})`, async (t) => {
      const home = new Home(t);
      let told = 0;
      const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => told++ } };
      const client = await start(home, library, transport, { listChanged });
      const names = async () => (await client.listTools()).tools.map((tool) => tool.name);
      assert.ok((await names()).includes("vars_set"));

      const thought = await client.callTool({ name: "thought_forward", arguments: { content: "缓存 starts cold" } });
      assert.deepEqual(JSON.parse(thought.content[0].text), thought.structuredContent);
      const { sessionId } = thought.structuredContent;
      const session = await client.callTool({ name: "thought_session_get", arguments: { sessionId } });
      assert.equal(session.structuredContent.thoughts[0].content, "缓存 starts cold");
      assert.equal((await home.timeline()).at(-1).caller.identity, "flat-test");

      const refused = await client.callTool({ name: "thought_forward", arguments: { contnet: "x" } });
      assert.equal(refused.isError, true);
      assert.match(refused.content[0].text, /invalid-argument.*content/);
      await assert.rejects(client.callTool({ name: "thought.forward" }), /try one of: thought_forward,/);

      await home.run("plugin", "disable", "vars");
      assert.ok(!(await names()).includes("vars_set"));
      const hasChannel = transport === "stdio" || library.options;
      if (hasChannel) await eventually("the client is told", () => told > 0);
    });
  }
}

test("there is one tool for each operation that the caller may call, in a form that every client takes", async (t) => {
  const home = new Home(t, { result: 10_000_000 });
  const { result: operations } = JSON.parse(await home.run("search", "-e", "catalog.operations"));
  for (const [role, roles] of [
    ["reader", ["reader"]],
    ["agent", ["reader", "agent"]],
  ]) {
    const listed = await (await wire(home, "--role", role)).result("tools/list");
    assert.deepEqual([listed.ttlMs, listed.cacheScope], [0, "private"]);
    assert.equal(new Set(listed.tools.map(({ name }) => name)).size, listed.tools.length);
    const tools = listed.tools.filter(({ name }) => !["store_memory", "recall_memory"].includes(name));
    const allowed = operations.filter((operation) => roles.includes(operation.role));
    assert.deepEqual(
      tools.map(({ name }) => name),
      allowed.map(({ name }) => name.replaceAll(".", "_")),
    );
    for (const [index, { name, description, inputSchema, outputSchema, annotations }] of tools.entries()) {
      assert.match(name, /^[A-Za-z0-9_]{1,50}$/);
      assert.ok(description.length > 0 && description.length <= 2048, name);
      assert.deepEqual(Object.keys(inputSchema.properties), Object.keys(allowed[index].inputSchema.properties));
      assert.deepEqual([inputSchema.type, outputSchema], ["object", undefined]);
      assert.doesNotMatch(JSON.stringify(inputSchema), /"\$(ref|defs|schema)"|"type":\[/);
      assert.equal(annotations.readOnlyHint, role === "reader" || allowed[index].kind === "read", name);
    }
  }
});

test("a tool that is not listed for the caller is refused by the gate", async (t) => {
  const refused = await call(await wire(new Home(t), "--role", "reader"), "thought_forward", { content: "x" });
  assert.equal(refused.isError, true);
  assert.match(refused.content[0].text, /denied.*needs the role `agent`/);
});

test("lists sent as strings are read, other results are wrapped, and long ones are cut", async (t) => {
  const client = await wire(new Home(t, { result: 1000 }));
  const started = await call(client, "thought_session_start", { title: '["a title"]', tags: '["a", "b"]' });
  assert.deepEqual([started.structuredContent.title, started.structuredContent.tags], ['["a title"]', ["a", "b"]]);

  await call(client, "vars_set", { name: "short", value: [1, 2] });
  assert.deepEqual((await call(client, "vars_get", { name: "short" })).structuredContent, { result: [1, 2] });
  await call(client, "vars_set", { name: "long", value: "é".repeat(2000) });
  const long = await call(client, "vars_get", { name: "long" });
  assert.equal(long.structuredContent, undefined);
  assert.match(long.content[0].text, /^"é{999}\n\[The call succeeded, .* after 1000 of 2002 characters/);
});

test("store_memory and recall_memory are memory.store and memory.recall", async (t) => {
  const client = await wire(new Home(t));
  const { tools } = await client.result("tools/list");
  const schemaOf = (tool) => tools.find(({ name }) => name === tool).inputSchema;
  assert.deepEqual(schemaOf("store_memory"), schemaOf("memory_store"));
  assert.deepEqual(schemaOf("recall_memory"), schemaOf("memory_recall"));
  const key = { user: "ada" };
  const stored = await call(client, "store_memory", { key, value: "The cache starts cold" });
  const recalled = await call(client, "recall_memory", { key, query: "cold cache" });
  assert.equal(recalled.structuredContent.memories[0].id, stored.structuredContent.id);
});
