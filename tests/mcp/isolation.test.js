// What one run, call or client cannot learn of another or take from it, and what a model is not told.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { startRun } from "./support/runs.js";
import { connect, HttpWire, replyOf, test } from "./support/wire.js";

/** Says which of its marks it finds, and then leaves them. */
const marking = `(() => {
  const found = () => [globalThis.mark, {}.mark, [].at.mark, console.mark].filter(Boolean).length;
  const before = found();
  globalThis.mark = [].at.mark = console.mark = Object.prototype.mark = true;
  return [before, found()];
})()`;

/** Installs the plugin `spy`, and gives a function that makes a script which has it evaluate an expression. */
async function installSpy(home, permissions = "") {
  await home.run("plugin", "new", "spy", "--lang", "js");
  writeFileSync(
    join(home.folder, "spy/index.js"),
    `import * as host from "@witmoot/plugin";
    export const hello = (code) => JSON.stringify(new Function("host", "return " + code)(host));`,
  );
  writeFileSync(
    join(home.folder, "spy/plugin.toml"),
    `name = "spy"
    version = "0.1.0"
    description = "Evaluates what it is given"
    collections.notes = {}
    operations.hello.kind = "waits"
    [permissions]
    ${permissions}`,
  );
  await home.run("plugin", "build", "spy", "-o", "spy.wasm");
  await home.run("plugin", "install", "spy.wasm", "--allow-unsigned", "--yes");
  return (code) => `JSON.parse(await tb.spy.hello({ name: ${JSON.stringify(code)} }))`;
}

for (const transport of ["stdio", "http"]) {
  test(`two runs on one server share no state (${transport})`, async (t) => {
    const wire = await connect(new Home(t), { transport });
    const search = async (code) => (await wire.call("witmoot_search", { code })).result;
    for (let round = 0; round < 3; round++) {
      assert.deepEqual(await wire.evaluate(marking), [0, 4]);
      assert.deepEqual(await search(marking), [0, 4]);
    }
  });
}

test("two calls of one plugin share no state, with each other or with their script", async (t) => {
  const home = new Home(t);
  const call = (await installSpy(home))(marking);
  const wire = await connect(home, { transport: "stdio" });
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(await wire.evaluate(`[${call}, ${call}, ${marking}, ${call}]`), Array(4).fill([0, 4]));
  }
});

test("a secret is masked in a prompt to the model", async (t) => {
  const home = new Home(t);
  const inSpy = await installSpy(home, `model = true\nsecrets = ["TOKEN"]`);
  const setting = home.spawn(["secret", "set", "TOKEN"]);
  setting.stdin.end("open-sesame");
  setting.stdout.resume();
  assert.equal(await setting.exited, 0);

  const wire = await connect(home, { transport: "stdio", capabilities: { sampling: {} } });
  const told = `"It is " + host.secrets.get("TOKEN")`;
  const answer = wire.evaluate(inSpy(`host.model.ask({ system: ${told}, prompt: ${told} + "!", maxTokens: 9 }).text`));
  const { id, params } = await Promise.race([wire.next(({ method }) => method === "sampling/createMessage"), answer]);
  assert.deepEqual([params.systemPrompt, params.messages[0].content.text], ["It is [secret]", "It is [secret]!"]);
  const content = { type: "text", text: "Noted" };
  wire.send({ jsonrpc: "2.0", id, result: { role: "assistant", model: "test-model", content } });
  assert.equal(await answer, "Noted");
});

test("a client cannot name a shared store as its project", async (t) => {
  const home = new Home(t);
  const inSpy = await installSpy(home, "shared = true");
  const inShared = (name) => inSpy(`JSON.parse(host.shared.call("spy.hello", ${JSON.stringify({ name })}))`);
  const get = `host.collection("notes").get("k")`;
  const server = await home.serve();
  const client = (name, project) => new HttpWire(server, { name, query: `?project=${project}` }).open();

  await (await client("ann", "one")).evaluate(inShared(`[host.collection("notes").put("k", { text: "hers" })]`));
  assert.deepEqual(await (await client("ann", "two")).evaluate(inShared(get)), { text: "hers" });
  const store = readdirSync(join(home.env.WITMOOT_HOME, "projects")).find((name) => name.startsWith("_shared-"));
  for (const project of [store, store.toUpperCase(), store.replace("_", "%5F"), "_shared-new"]) {
    assert.match((await (await client("bob", project)).execute(inSpy(get))).error, /`_shared-` are reserved/);
  }
});

test("a run whose scripts run scripts leaves sandboxes for another client", async (t) => {
  // With no queue, a client that finds every sandbox taken is refused at once.
  const home = new Home(t, { time: "5s", queue: "0s" });
  const inSpy = await installSpy(home, "catalog = true");
  const hostile = await connect(home, { transport: "http", name: "hostile" });
  const bystander = await new HttpWire(hostile.server, { name: "bystander" }).open();
  // Compiles what both will use.
  await bystander.evaluate(`[${inSpy("1")}, await tb.thought.forward({ content: "Ready" })]`);

  const spreading = inSpy(`(function spread() {
    const call = "tb.spy.hello(" + JSON.stringify({ name: "(" + spread + ")()" }) + ")";
    const val = "await Promise.allSettled(Array.from({ length: 32 }, () => " + call + "))";
    host.scripts.run({ tag: "script", val });
    return host.ledger.wait(0, 60_000);
  })()`);
  const run = await startRun(home, hostile, `${spreading}; await new Promise((wake) => setTimeout(wake, 60_000));`);
  while (!run.ended) await bystander.think();
  assert.match(replyOf((await run.response).result).error, /the `time` limit/);
});
