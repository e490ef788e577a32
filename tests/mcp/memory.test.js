// Whose memories an authenticated caller sees.
import assert from "node:assert/strict";
import { Home } from "./support/home.js";
import { createToken, outcomeOf, wireWith } from "./support/tokens.js";
import { connect, test } from "./support/wire.js";

const key = `{ user: "u", session: "s", task: "t" }`;
const look = `
  const key = ${key}, values = ({ memories }) => memories.map((it) => it.value).sort();
  return {
    recalled: values(await tb.memory.recall({ query: "code", key })),
    listed: values(await tb.memory.list({})),
    inContext: (await tb.memory.context({ query: "code", key })).ids.length,
    counted: (await tb.memory.stats({ key })).total,
  };`;
const seeing = (...values) => ({ recalled: values, listed: values, inContext: values.length, counted: values.length });
const store = (wire, value, more = "") => wire.evaluate(`tb.memory.store({ key: ${key}, value: "${value}", ${more} })`);

async function team(t) {
  const home = new Home(t);
  const server = await home.serve();
  const member = async (name) => wireWith(server, await createToken(home, name)).open();
  const claimant = await connect(home, { transport: "stdio", args: ["--as", "ada"] });
  return { ada: await member("ada"), bob: await member("bob"), eve: await member("eve"), claimant };
}

test("a memory is its identity's alone, whatever key another names", async (t) => {
  const { ada, bob, claimant } = await team(t);
  const { id } = await store(ada, "Code one");
  await store(ada, "Code two", `tier: "working"`);
  for (const other of [bob, claimant]) {
    assert.deepEqual(await other.evaluate(look), seeing());
    for (const operation of ["get", "invalidate", "archive", "restore", "share", "promote", "forget"]) {
      assert.equal(await outcomeOf(other, `tb.memory.${operation}({ id: "${id}" })`), "not-found", operation);
    }
    assert.equal(await outcomeOf(other, `tb.memory.supersede({ id: "${id}", value: "x" })`), "not-found");
    const same = await store(other, "Code one");
    assert.deepEqual([same.id === id, same.merged, same.nearDuplicateOf], [false, false, null]);
    await other.evaluate(`await tb.memory.clear({ key: ${key} }); await tb.memory.sweep({ idleDays: 0 })`);
    assert.deepEqual(await other.evaluate(`tb.memory.forget({ key: { user: "u" } })`), { ids: [same.id], note: null });
  }
  assert.deepEqual(await ada.evaluate(look), seeing("Code one", "Code two"));
  const { author, authenticated } = await ada.evaluate(`tb.memory.get({ id: "${id}" })`);
  assert.deepEqual([author, authenticated], ["ada", true]);
});

test("a shared memory is seen by those named, and changed only by its author", async (t) => {
  const { ada, bob, eve, claimant } = await team(t);
  await store(ada, "Code for all", "shared: true");
  const { id } = await store(ada, "Code for Bob", `sharedWith: ["bob"]`);
  await store(ada, "Code beside them");
  assert.deepEqual(await bob.evaluate(look), seeing("Code for Bob", "Code for all"));
  for (const other of [eve, claimant]) assert.deepEqual(await other.evaluate(look), seeing("Code for all"));
  for (const operation of ["invalidate", "share", "forget"]) {
    assert.equal(await outcomeOf(bob, `tb.memory.${operation}({ id: "${id}" })`), "denied", operation);
  }
  assert.deepEqual(await bob.evaluate(`tb.memory.forget({ key: { user: "u" } })`), { ids: [], note: null });
  await ada.evaluate(`tb.memory.share({ id: "${id}" })`);
  assert.deepEqual(await bob.evaluate(look), seeing("Code for all"));
});

test("the prompt on what to store names operations that exist", async (t) => {
  const client = await connect(new Home(t), { transport: "stdio" });
  const { messages } = await client.result("prompts/get", { name: "memory_guide" });
  const named = [...messages[0].content.text.matchAll(/tb\.memory\.(\w+)/g)].map(([, name]) => name);
  const known = await client.evaluate("Object.keys(tb.memory)");
  assert.ok(named.includes("store") && named.includes("recall"));
  assert.deepEqual(
    named.filter((name) => !known.includes(name)),
    [],
  );
});
