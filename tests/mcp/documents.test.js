// Prompts and resources that an operation stands behind.
import assert from "node:assert/strict";
import { Home } from "./support/home.js";
import { connect, test, testEverywhere } from "./support/wire.js";

const textOf = async (wire, uri) => (await wire.result("resources/read", { uri })).contents[0].text;

testEverywhere("a session is a Markdown resource", async (t, way) => {
  const wire = await connect(new Home(t), way);
  const { sessionId } = await wire.evaluate(`tb.thought.forward({ content: "缓存 starts cold" })`);
  const exported = await wire.evaluate("tb.thought.session.export()");
  assert.match(exported.content, /缓存 starts cold/);
  assert.equal(await textOf(wire, `witmoot://thought/sessions/${sessionId}`), exported.content);

  const { error } = await wire.request("resources/read", { uri: "witmoot://thought/sessions/no%20such" });
  assert.match(error.message, /no such/);
});

test("a resource is read in the client's own project", async (t) => {
  const home = new Home(t);
  const shop = await connect(home, { transport: "http", query: "?project=shop" });
  const other = await connect(home, { transport: "http" });
  const uri = `witmoot://thought/sessions/${(await shop.think()).sessionId}`;
  assert.match(await textOf(shop, uri), /A thought/);
  assert.match((await other.request("resources/read", { uri })).error.message, /no session/i);
});

test("each plugin has a reference of all its operations", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio" });
  const operations = await wire.evaluate("catalog.operations.map(({ name, plugin }) => [name, plugin])");
  const references = {};
  for (const [name, plugin] of operations) {
    const reference = (references[plugin] ??= await textOf(wire, `witmoot://${plugin}/operations`));
    assert.ok(reference.includes(`## ${name}\n`) && reference.includes(`tb.${name}(`), name);
  }
});
