// A token's role, allow-list and sandbox level hold by every way to an operation.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { descriptions } from "../../sdk/js/thoughtbox/descriptions.js";
import { Home } from "./support/home.js";
import { guest, root } from "./support/paths.js";
import { createToken, outcomeOf, wireWith } from "./support/tokens.js";
import { test } from "./support/wire.js";

const bearerOf = async (home, server, name, terms = "") =>
  wireWith(server, await createToken(home, name, ...terms.split(" ").filter(Boolean)));
const column = (rows, name) => rows.map((row) => row[name]);

const think = `{ op: "thought.forward", args: { content: "A thought" } }`;
const remember = `{ op: "knowledge.entity.create", args: { type: "Concept", id: "one" } }`;

test("a token's limits hold in scripts, batches and Thoughtbox's spellings", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const thinker = await bearerOf(home, server, "thinker", "--allow thought.*");
  const reader = await bearerOf(home, server, "reader", "--role reader");
  for (const [wire, expression] of [
    [thinker, `tb.knowledge.graph.stats()`],
    [thinker, `tb.call("knowledge.graph.stats")`],
    [thinker, `tb.knowledge.stats()`],
    [thinker, `tb.vars.set("a", 1)`],
    [thinker, `tb.batch([${think}, ${remember}])`],
    [reader, `tb.thought.forward({ content: "A thought" })`],
    [reader, `tb.thought({ thought: "A thought", thoughtType: "reasoning", nextThoughtNeeded: false })`],
    [reader, `tb.batch([${think}])`],
  ]) {
    assert.equal(await outcomeOf(wire, expression), "denied", expression);
  }
  assert.deepEqual(await home.timeline(), []);
  assert.equal(await outcomeOf(thinker, `tb.batch([${think}, ${think}])`), "allowed");
  assert.equal(await outcomeOf(reader, `tb.thought.session.list()`), "allowed");
});

test("a notebook's cell has the limits of the token that runs it, not of its author", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const author = await bearerOf(home, server, "author");
  const cell = await author.evaluate(`
    const { id: notebookId } = await tb.notebook.document.create({ title: "Thinks" });
    const content = 'await tb.thought.forward({ content: "From a cell" })';
    await tb.notebook.cell.add({ notebookId, kind: "code", filename: "a.js", content });
    return { notebookId, cellId: "a.js" };`);
  const run = (wire) => wire.evaluate(`tb.notebook.cell.run(${JSON.stringify(cell)})`);
  for (const [name, terms] of Object.entries({ narrow: "--allow notebook.*", reader: "--role reader" })) {
    assert.match(JSON.stringify(await run(await bearerOf(home, server, name, terms))), /"failed".*denied/);
  }
  assert.doesNotMatch(JSON.stringify(await home.timeline()), /thought\.forward/);
  assert.equal((await run(author)).status, "completed");
});

test("a plugin that calls by name has the token's limits, and one that imports acts in the token's name", async (t) => {
  const home = new Home(t);
  const manifest = readFileSync(join(root, "tests/guests/probe/plugin.toml"), "utf8");
  writeFileSync(join(home.folder, "probe.toml"), `${manifest}\n[permissions]\ncatalog = true\n`);
  const wit = join(root, "tests/guests/probe/wit");
  await home.run("plugin", "pack", guest("probe"), "--manifest", "probe.toml", "--wit", wit, "-o", "probe.wasm");
  await home.run("plugin", "install", "probe.wasm", "--allow-unsigned", "--yes");
  const server = await home.serve();

  const relay = (operation, args) =>
    `tb.probe.wait({ actions: [{ tag: "call", val: { operation: "${operation}", arguments: ${args} } }] })`;
  const thought = relay("thought.forward", `{ content: "Relayed" }`);
  assert.equal(await outcomeOf(await bearerOf(home, server, "narrow", "--allow probe.*"), thought), "denied");
  const wide = await bearerOf(home, server, "wide", "--allow probe.*,thought.*,files.*,notebook.*");
  assert.equal(await outcomeOf(wide, thought), "allowed");
  assert.equal(await outcomeOf(wide, relay("notebook.import", "{}")), "denied");
  assert.match((await wide.execute(relay("files.list", `{ path: "/host" }`))).error, /sandbox level `strict`/);

  const planner = await bearerOf(home, server, "planner", "--allow hub.*");
  await planner.evaluate(`tb.hub.problem.create({ title: "Slow export" })`);
  const entry = (await home.timeline()).at(-1);
  assert.deepEqual(entry.caller, { identity: "planner", authenticated: true });
  assert.match(JSON.stringify(entry), /"thought\./);
});

for (const surface of ["code", "thoughtbox"]) {
  test(`search shows a token only what it may call (${surface})`, async (t) => {
    const home = new Home(t);
    const server = await home.serve(["--surface", surface]);
    const wire = await bearerOf(home, server, "ada", "--role reader --allow thought.*");
    const [tool] = column((await wire.result("tools/list")).tools, "name").filter((name) => name.endsWith("search"));
    const search = async (code) => (await wire.call(tool, { code })).result;
    const names = await search("tb.catalog.operations.map(({ name }) => name)");
    assert.ok(names.includes("thought.session.list") && !names.includes("thought.forward"));
    assert.ok(names.every((name) => name.startsWith("thought.")));
    const hits = await search(`tb.catalog.find("list the problems", 50).map(({ name }) => name)`);
    assert.ok(hits.length > 0 && hits.every((name) => names.includes(name)));
    assert.equal(await search(`tb.catalog.describe("hub.problem.list")`), null);
    const documents = "[...tb.catalog.prompts, ...tb.catalog.resources]";
    assert.deepEqual(await search(`[...new Set(${documents}.map(({ plugin }) => plugin))]`), ["thought"]);
    if (surface === "thoughtbox") {
      const offered = await search("Object.entries(catalog.operations).map(([it, ops]) => [it, Object.keys(ops)])");
      const spaces = offered.filter(([, operations]) => operations.length).map(([space]) => space);
      assert.deepEqual(spaces, ["session"]);
      const code = `${JSON.stringify(Object.keys(descriptions))}.map((it) => Object.keys(catalog.operations[it]).length)`;
      assert.deepEqual(
        (await (await bearerOf(home, server, "full")).call(tool, { code })).result,
        Object.values(descriptions).map((methods) => Object.keys(methods).length),
      );
    }
  });
}

test("the board's tool list is cut down to the token, and a tool that is left out is denied", async (t) => {
  const home = new Home(t);
  const server = await home.serve(["--surface", "board"]);
  const toolsOf = async (wire) => column((await wire.result("tools/list")).tools, "name");
  const reader = await bearerOf(home, server, "reader", "--role reader");
  const narrow = await bearerOf(home, server, "narrow", "--allow board.status");
  assert.equal((await toolsOf(await bearerOf(home, server, "operator", "--role operator"))).length, 38);
  assert.deepEqual(await toolsOf(narrow), ["board_status"]);
  const readable = await toolsOf(reader);
  assert.ok(readable.includes("board_timeline") && !readable.includes("board_note"));
  for (const wire of [reader, narrow]) {
    const { isError, content } = await wire.result("tools/call", { name: "board_note", arguments: { text: "Hi" } });
    assert.ok(isError && content[0].text.includes("denied"));
  }
});

test("the flat surface lists and calls only what the token may", async (t) => {
  const home = new Home(t);
  const wire = await bearerOf(home, await home.serve(["--surface", "flat"]), "ada", "--role reader --allow vars.*");
  assert.deepEqual(column((await wire.result("tools/list")).tools, "name").sort(), ["vars_get", "vars_list"]);
  assert.ok(!(await wire.result("tools/call", { name: "vars_list" })).isError);
  for (const name of ["vars_delete", "thought_session_list"]) {
    const { error, result } = await wire.request("tools/call", { name });
    assert.match(error?.message ?? result.content[0].text, /there is no tool|denied/);
  }
});

test("prompts and resources go with the operations behind them", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const full = await bearerOf(home, server, "full");
  const narrow = await bearerOf(home, server, "narrow", "--allow thought.forward");
  const { sessionId } = await full.think();

  for (const [method, params] of [
    ["resources/read", { uri: `witmoot://thought/sessions/${sessionId}` }],
    ["resources/read", { uri: "witmoot://knowledge/stats" }],
    ["resources/read", { uri: "witmoot://hub/operations" }],
    ["prompts/get", { name: "hub_security" }],
  ]) {
    await full.result(method, params);
    assert.match((await narrow.request(method, params)).error.message, /there is no/);
  }
  const uris = column((await narrow.result("resources/list")).resources, "uri");
  assert.deepEqual(uris.sort(), ["witmoot://thought/guide", "witmoot://thought/operations"]);
  assert.deepEqual((await narrow.result("resources/templates/list")).resourceTemplates, []);
  const prompts = column((await narrow.result("prompts/list")).prompts, "name");
  assert.deepEqual(prompts.sort(), ["thought_think-and-act", "thought_think-through"]);
  const { contents } = await narrow.result("resources/read", { uri: "witmoot://thought/operations" });
  assert.deepEqual(contents[0].text.match(/^## .*/gm), ["## thought.forward"]);
});

test("a token is strict unless it says otherwise, and gets no more than the server's own flags", async (t) => {
  const home = new Home(t);
  mkdirSync(join(home.folder, "code"));
  writeFileSync(join(home.folder, "code/a.txt"), "Seen");
  const [plain, relaxed] = [await createToken(home, "plain"), await createToken(home, "wide", "--sandbox", "relaxed")];
  const read = (server, token) => wireWith(server, token).execute(`tb.files.read({ path: "/project/a.txt" })`);

  const server = await home.serve(["--project-root", "code"]);
  assert.match((await read(server, plain)).error, /give the token.*--sandbox relaxed/);
  assert.match((await read(server, relaxed)).result.content, /Seen/);

  const wary = await home.serve(["--project-root", "code", "--sandbox", "strict", "--role", "reader"]);
  assert.match((await read(wary, relaxed)).error, /sandbox level `strict`/);
  assert.equal(await outcomeOf(wireWith(wary, plain), `tb.batch([${think}])`), "denied");

  const generous = await home.serve(["--role", "operator", "--sandbox", "unrestricted"]);
  assert.equal(await outcomeOf(wireWith(generous, plain), "tb.notebook.import({})"), "denied");
  assert.match((await read(generous, plain)).error, /sandbox level `strict`/);
});
