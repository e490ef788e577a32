// A Thoughtbox user's scripts and settings, through MCP.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { eventually, Home } from "./support/home.js";
import { root } from "./support/paths.js";
import { StdioWire, test } from "./support/wire.js";

const fixture = (name) => readFileSync(join(root, "tests/fixtures/thoughtbox", name), "utf8");

async function start(home, surface, env) {
  const server = home.spawn(["mcp", "--surface", surface], { env, stdio: ["pipe", "pipe", "pipe"] });
  const wire = await new StdioWire(server).open();
  const run = (tool) => async (code) => {
    const { result, error } = await wire.call(`${surface === "code" ? "witmoot" : surface}_${tool}`, { code });
    assert.equal(error, undefined);
    return result;
  };
  return { server, wire, search: run("search"), execute: run("execute") };
}

/** `actual` without the keys that Thoughtbox did not give, and with "<any>" where it has a value. */
function asRecorded(actual, recorded) {
  if (recorded === "<any>") return actual == null ? actual : recorded;
  if (Array.isArray(actual)) return actual.map((item, index) => asRecorded(item, recorded?.[index]));
  if (typeof actual !== "object" || typeof recorded !== "object" || !actual || !recorded) return actual;
  return Object.fromEntries(Object.keys(recorded).map((key) => [key, asRecorded(actual[key], recorded[key])]));
}

for (const surface of ["code", "thoughtbox"]) {
  for (const { name, code, result } of JSON.parse(fixture("scripts.json"))) {
    test(`Thoughtbox's script "${name}" gives its recorded result (${surface})`, async (t) => {
      const { execute } = await start(new Home(t), surface);
      assert.deepEqual(asRecorded(await execute(code), result), result);
    });
  }

  test(`the examples run on an empty store (${surface})`, async (t) => {
    const home = new Home(t);
    const { search, execute } = await start(home, surface);
    const { hub } = await search(fixture("1-search.js"));
    assert.ok(hub.some((line) => line.startsWith("hub.problem.create: ")));
    const decided = await execute(fixture("2-decide.js"));
    assert.deepEqual(decided, { agreed: true, applied: ["entity:Technique:batched-reads"] });
    assert.ok((await home.timeline()).some((entry) => entry.persona === "auditor"));
    await home.run("verify");
  });
}

test("the thoughtbox surface has its tools' names and its catalog's shape", async (t) => {
  const { wire, search } = await start(new Home(t), "thoughtbox");
  const { tools } = await wire.result("tools/list");
  const names = (list) => list.map(({ name }) => name);
  assert.deepEqual(names(tools), ["thoughtbox_search", "thoughtbox_execute"]);
  for (const { description } of tools) assert.ok(Buffer.byteLength(description) < 2000);
  assert.match((await wire.request("tools/call", { name: "witmoot_search" })).error.message, /thoughtbox_search/);

  assert.deepEqual(
    await search("[Object.keys(catalog), Object.isFrozen(catalog), Array.isArray(tb.catalog.operations)]"),
    [["publicTools", "operations", "prompts", "resources", "resourceTemplates"], true, true],
  );
  const { operations, ...rest } = await search(`async (catalog) => ({ ...catalog, operations: [
    catalog.operations.thought.thoughtbox_thought, catalog.operations.session.session_resume_latest,
    catalog.operations.hub.create_problem, catalog.operations.knowledge.knowledge_create_entity,
    catalog.operations.notebook.notebook_add_cell, catalog.operations.files.files_read] })`);
  for (const operation of operations) {
    assert.deepEqual(Object.keys(operation), ["title", "description", "category", "inputSchema", "call"]);
  }
  assert.deepEqual(operations[2].inputSchema.required, ["workspaceId", "title", "description"]);
  assert.deepEqual(names(rest.publicTools), names(tools));
  assert.deepEqual(rest.prompts.find(({ name }) => name === "thought_think-through").args, ["question"]);
  assert.ok(rest.resources.some(({ uri }) => uri === "witmoot://hub/operations"));
  assert.ok(rest.resourceTemplates.some(({ uriTemplate }) => uriTemplate.endsWith("/sessions/{sessionId}")));
});

test("every method in its catalog exists, and the examples in its tools' descriptions run", async (t) => {
  const { wire, search, execute } = await start(new Home(t), "thoughtbox");
  const missing =
    await search(`Object.values(catalog.operations).flatMap(Object.values).map((op) => op.call.split(".").slice(1))
    .filter((path) => !(path.at(-1) in path.slice(0, -1).reduce((holder, key) => holder[key], tb)))`);
  assert.deepEqual(missing, []);
  const [searching, executing] = (await wire.result("tools/list")).tools.map(({ description }) => description);
  for (const [example] of searching.matchAll(/^async .*/gm)) assert.notEqual(await search(example), null);
  assert.match((await execute(/^async .*?^}/ms.exec(executing)[0])).content, /The cache may start cold/);
});

test("Thoughtbox's prompt and resources answer to their names", async (t) => {
  const { wire } = await start(new Home(t), "thoughtbox");
  const asked = { name: "interleaved-thinking", arguments: { task: "Mend the build", thoughts_limit: "9" } };
  assert.match((await wire.result("prompts/get", asked)).messages[0].content.text, /Mend the build/);
  for (const [path, expected] of [
    ["patterns-cookbook", /tb\.thought\.backward/],
    ["session/operations", /## thought\.session\.list/],
    ["hub/operations", /## hub\./],
    ["knowledge/operations", /## knowledge\./],
    ["notebook/operations", /## notebook\./],
  ]) {
    const uri = `thoughtbox://${path}`;
    const [content] = (await wire.result("resources/read", { uri })).contents;
    assert.equal(content.uri, uri);
    assert.match(content.text, expected);
  }
});

const think = `tb.thought({ thought: "Look \\u001b[31mhere", nextThoughtNeeded: true })`;

test("thoughts are echoed to standard error, as plain text", async (t) => {
  const { server, execute } = await start(new Home(t), "thoughtbox");
  let echoed = "";
  server.stderr.on("data", (chunk) => (echoed += chunk));
  await execute(`await tb.vars.set("quiet", 1); ${think}`);
  await eventually("the thought is echoed", () => echoed.endsWith("\n"));
  assert.match(echoed, /^thought: #1: Look +\[31mhere\n$/);
});

for (const [surface, env] of [
  ["thoughtbox", { DISABLE_THOUGHT_LOGGING: "true" }],
  ["code", {}],
]) {
  test(`no thought is echoed on the ${surface} surface with ${JSON.stringify(env)}`, async (t) => {
    const { server, execute } = await start(new Home(t), surface, env);
    const said = text(server.stderr);
    await execute(think);
    await execute(think);
    server.stdin.end();
    assert.equal(await said, "");
  });
}

test("THOUGHTBOX_PROJECT and THOUGHTBOX_AGENT_* choose the project and the hub's agent", async (t) => {
  const home = new Home(t);
  const env = { THOUGHTBOX_PROJECT: "shop", THOUGHTBOX_AGENT_ID: "lead-1", THOUGHTBOX_AGENT_NAME: "Lead" };
  const first = await start(home, "thoughtbox", env);
  const { workspaceId } = await first.execute(`tb.hub.createWorkspace({ name: "Search", description: "Cut latency" })`);
  const { agentId, name, workspaces } = await (await start(home, "thoughtbox", env)).execute("tb.hub.whoami()");
  assert.deepEqual([agentId, name, workspaces], ["lead-1", "Lead", [workspaceId]]);
  assert.equal((await home.timeline("--project", "shop")).at(0).persona, "lead-1");
});

test("each connection has its own vars", async (t) => {
  const home = new Home(t);
  const [one, other] = [await start(home, "code"), await start(home, "code")];
  await one.execute(`tb.vars.set("k", 1)`);
  assert.deepEqual(
    [await one.execute(`tb.vars.get("k")`), await other.execute("tb.vars.list()")],
    [1, { vars: [], count: 0 }],
  );
});
