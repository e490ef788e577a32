// Approvals on running servers: tokens, races and other servers' tools.
import assert from "node:assert/strict";
import { Home, eventually } from "./support/home.js";
import { Postgres } from "./support/postgres.js";
import { createToken, outcomeOf, wireWith } from "./support/tokens.js";
import { addScripted, scene } from "./support/upstream.js";
import { test } from "./support/wire.js";

const think = `tb.thought.forward({ content: "Ship it" })`;
const pending = async (home) => JSON.parse(await home.run("approvals", "list", "--json"));
/** The id that a call is held with, or "passed". */
const ask = (wire, call) => wire.evaluate(`${call}.then(() => "passed", (error) => error.id ?? error.message)`);

test("a token's rule binds that token at once, and its successor, and no other", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const [ada, ben] = [
    wireWith(server, await createToken(home, "ada")),
    wireWith(server, await createToken(home, "ben")),
  ];
  assert.equal(await ask(ada, think), "passed");
  await home.run("approvals", "require", "thought.*", "--token", "ada");
  const id = await ask(ada, think);
  assert.deepEqual(
    (await pending(home)).map(({ id, caller, authenticated }) => [id, caller, authenticated]),
    [[id, "ada", true]],
  );
  assert.equal(await ask(ben, think), "passed");
  const successor = wireWith(server, await createToken(home, "ada", "--replace"));
  assert.equal(await ask(successor, think), id);

  // Whoever only claims the name cannot use the token's approval.
  await home.run("approvals", "require", "thought.forward");
  await home.run("approvals", "approve", id);
  await assert.rejects(
    home.run("call", "thought.forward", `{"content":"Ship it"}`, "--as", "ada"),
    /approval-required/,
  );
  assert.equal(await ask(successor, think), "passed");
});

test("a new rule stops a script that is under way", async (t) => {
  const home = new Home(t, { time: "100s" });
  const wire = wireWith(await home.serve(), await createToken(home, "ada"));
  const loop = wire.execute(`for (;;) { await ${think}; await new Promise((done) => setTimeout(done, 50)); }`);
  await eventually("the script has begun", async () => (await home.timeline()).length > 0);
  await home.run("approvals", "require", "thought.forward");
  assert.match((await loop).error, /approval-required/);
});

test("no operation decides a request, whatever the caller's role", async (t) => {
  const home = new Home(t);
  await home.run("approvals", "require", "thought.forward");
  const wire = wireWith(await home.serve(), await createToken(home, "root", "--role", "operator"));
  const id = await ask(wire, think);
  for (const name of ["approvals.approve", "witmoot.approvals.approve"]) {
    assert.equal(await outcomeOf(wire, `tb.call("${name}", { id: "${id}" })`), "unknown-operation");
  }
  assert.equal((await pending(home)).length, 1);
});

for (const store of ["SQLite", "PostgreSQL"]) {
  test(`callers that race on two hosts get one request, and one of them passes (${store})`, async (t) => {
    const home = new Home(t, { time: "100s" });
    if (store === "PostgreSQL") {
      const postgres = await Postgres.start();
      t.after(() => postgres.close());
      home.env.WITMOOT_STORE = `${postgres.url}?socket_timeout=60&connect_timeout=60`;
    }
    await home.run("approvals", "require", "thought.forward", "files.write", "vars.list");
    const token = await createToken(home, "ada");
    const wires = [wireWith(await home.serve(), token), wireWith(await home.serve(), token)];
    const race = (call) => Promise.all(Array.from({ length: 8 }, (_, at) => ask(wires[at % 2], call)));
    for (const call of [think, `tb.files.write({ path: "a.txt", content: "x" })`, `tb.vars.list()`]) {
      const [id, ...others] = new Set(await race(call));
      assert.deepEqual(others, []);
      await home.run("approvals", "approve", id);
      const outcomes = await race(call);
      assert.equal(outcomes.filter((outcome) => outcome === "passed").length, 1, outcomes.join());
      assert.equal(new Set(outcomes).size, 2, outcomes.join());
    }
    assert.equal((await pending(home)).length, 3);
    await home.run("verify");
  });
}

test("another server's tool is held however it is named, and hears nothing until it is approved", async (t) => {
  const { home, client } = await scene(t);
  const server = await addScripted(home, "s", { tools: [{ name: "get-sum" }] });
  assert.match(await home.run("approvals", "require", "mcp.s.get_sum"), /^mcp\.s\.getSum now needs/);
  const id = await ask(client, `tb.mcp.s.getSum({ a: 1, b: 2 })`);
  assert.equal(await ask(client, `tb.call("mcp.S.get-sum", { b: 2, a: 1 })`), id);
  assert.equal(server.had("tools/call").length, 0);
  await home.run("approvals", "approve", id);
  await ask(client, `tb.mcp.s.getSum({ a: 1, b: 2 })`);
  assert.match(await ask(client, `tb.mcp.s.getSum({ a: 1, b: 2 })`), /^ap_/);
  assert.equal(server.had("tools/call").length, 1);
});
