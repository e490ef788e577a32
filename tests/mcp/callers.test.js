// Who the ledger says called, and which calls share a context.
import assert from "node:assert/strict";
import { Home } from "./support/home.js";
import { connect, HttpWire, NEW, OLD, test, testEverywhere } from "./support/wire.js";

/** The identity on the entry of a thought that `wire` records. */
async function identityOf(home, wire) {
  await wire.think();
  const { caller } = (await home.timeline()).toSorted((a, b) => a.seq - b.seq).at(-1);
  assert.equal(caller.authenticated, false);
  return caller.identity;
}

const sessionOf = async (wire, more) => (await wire.think(more)).sessionId;

testEverywhere("the identity is --as, else the client's name", async (t, way) => {
  const home = new Home(t);
  for (const [options, expected] of [
    [{ name: "Éditeur 編集" }, "Éditeur 編集"],
    [{ name: "editor", args: ["--as", "ada"] }, "ada"],
    [{ name: "" }, "anonymous"],
    [{ name: `odd\n${"x".repeat(1000)}` }, `odd${"x".repeat(61)}`],
  ]) {
    assert.equal(await identityOf(home, await connect(home, { ...way, ...options })), expected);
  }
});

test("WITMOOT_AGENT is an identity too, and a bad one is refused at the start", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "stdio", env: { WITMOOT_AGENT: "grace" } });
  assert.equal(await identityOf(home, wire), "grace");
  await assert.rejects(home.run("mcp", "--as", "two\nlines"), { stderr: /an agent's name/ });
});

for (const version of [OLD, NEW]) {
  test(`X-Witmoot-Agent comes before --as (${version})`, async (t) => {
    const home = new Home(t);
    const server = await home.serve(["--as", "ada"]);
    const claiming = (bytes) =>
      new HttpWire(server, { version, headers: { "x-witmoot-agent": bytes.toString("latin1") } });
    assert.equal(await identityOf(home, await claiming(Buffer.from("Zoë")).open()), "Zoë");
    assert.equal(await identityOf(home, await claiming(Buffer.from("")).open()), "ada");
    assert.match((await claiming(Buffer.alloc(300, "x")).execute("1")).error, /an agent's name/);
    assert.match((await claiming(Buffer.from([0xff])).request("tools/list")).error.message, /UTF-8/);
  });

  test(`?project= chooses the ledger (${version})`, async (t) => {
    const home = new Home(t);
    const server = await home.serve();
    const inProject = (name) => new HttpWire(server, { version, query: `?project=${encodeURIComponent(name)}` }).open();
    await (await inProject("alpha")).think();
    assert.notEqual((await home.timeline("--project", "alpha")).length, 0);
    assert.deepEqual(await home.timeline(), []);
    assert.match(
      (await (await inProject("../alpha")).execute(`tb.thought.forward({ content: "a" })`)).error,
      /project/,
    );
  });

  test(`each stdio process has a context of its own (${version})`, async (t) => {
    const home = new Home(t);
    const way = { transport: "stdio", version };
    const [one, other] = [await connect(home, way), await connect(home, way)];
    const session = await sessionOf(one);
    assert.notEqual(await sessionOf(other), session);
    assert.equal(await sessionOf(one), session);
  });
}

testEverywhere("`context` names a context that outlives the server, and belongs to one identity", async (t, way) => {
  const home = new Home(t);
  const first = await connect(home, way);
  const session = await sessionOf(first, { context: "review" });
  assert.notEqual(await sessionOf(first, { context: "triage" }), session);
  assert.notEqual(await sessionOf(first), session);
  first.server.kill("SIGKILL");
  assert.equal(await sessionOf(await connect(home, way), { context: "review" }), session);
  assert.notEqual(await sessionOf(await connect(home, { ...way, name: "stranger" }), { context: "review" }), session);
});

test("an older HTTP client's session id keeps its name and context, also after a restart", async (t) => {
  const home = new Home(t);
  const one = await connect(home, { transport: "http", name: "editor" });
  const other = await new HttpWire(one.server, { name: "editor" }).open();
  const session = await sessionOf(one);
  assert.notEqual(await sessionOf(other), session);

  one.server.kill("SIGKILL");
  one.server = await home.serve();
  assert.equal(await sessionOf(one), session);
  assert.equal(await identityOf(home, one), "editor");
});

test(`over HTTP, a client of revision ${NEW} has its identity's context`, async (t) => {
  const server = await new Home(t).serve();
  const named = (name) => new HttpWire(server, { version: NEW, name });
  const session = await sessionOf(named("editor"));
  assert.equal(await sessionOf(named("editor")), session);
  assert.notEqual(await sessionOf(named("reviewer")), session);
});

testEverywhere("--role reader may read and not write", async (t, way) => {
  const home = new Home(t);
  const sessionId = await sessionOf(await connect(home, way));
  const reader = await connect(home, { ...way, args: ["--role", "reader"] });
  assert.equal((await reader.evaluate(`tb.thought.session.get({ sessionId: "${sessionId}" })`)).thoughts.length, 1);
  assert.match((await reader.execute(`tb.thought.forward({ content: "a" })`)).error, /reader/);
});
