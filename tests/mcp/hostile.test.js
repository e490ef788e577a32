// Each hostile script gets a clear error, and another client of the same server is answered meanwhile.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { guest, root } from "./support/paths.js";
import { startRun } from "./support/runs.js";
import { connect, HttpWire, replyOf, test } from "./support/wire.js";

async function twoClients(home) {
  const hostile = await connect(home, { transport: "http", name: "hostile" });
  const bystander = await new HttpWire(hostile.server, { name: "bystander" }).open();
  // Compiles what both will use, so that the order of their answers does not depend on it.
  await bystander.think();
  return { hostile, bystander };
}

for (const [what, code] of Object.entries({
  "an endless loop": "for (;;) {}",
  "an endless loop after an await": "await new Promise((wake) => setTimeout(wake)); for (;;) {}",
  "an endless chain of promises": "for (;;) await null;",
  "an endless loop that catches everything": "for (;;) try { for (;;) {} } catch {}",
  "a runaway regular expression": `/^(a+)+$/.test("a".repeat(64) + "!")`,
})) {
  test(`${what} runs out of time, and another client is answered first`, async (t) => {
    const home = new Home(t, { time: "5s" });
    const { hostile, bystander } = await twoClients(home);
    const run = await startRun(home, hostile, code);
    for (let number = 2; number <= 10; number++) assert.equal((await bystander.think()).number, number);
    assert.equal(run.ended, false);
    assert.match(replyOf((await run.response).result).error, /the `time` limit/);
    assert.equal((await hostile.think()).number, 2);
  });
}

test("more endless loops than there are cores still leave another client its turn", async (t) => {
  const loops = Math.min(availableParallelism() + 2, 16);
  const home = new Home(t, { time: "1h", runs: loops + 1 });
  const { hostile, bystander } = await twoClients(home);
  const runs = [];
  for (let i = 0; i < loops; i++) runs.push(await startRun(home, hostile, "for (;;) {}"));
  assert.equal((await bystander.think()).number, 2);
  assert.ok(runs.every(({ ended }) => !ended));
});

// These fail too quickly to be overtaken, so the other client has a run open, which must outlast them unharmed.
for (const [what, { code, expected, prepare }] of Object.entries({
  "a memory bomb": {
    code: "const kept = []; for (;;) kept.push(new Uint8Array(1 << 20).fill(1));",
    expected: /the `memory` limit/,
  },
  "a bomb of small objects": {
    code: "let list; for (;;) list = { list, more: [list] };",
    expected: /the `memory` limit/,
  },
  "endless recursion": { code: "const dive = () => dive() + 1; dive();", expected: /stack/ },
  "a log flood": { code: `for (;;) console.log("x".repeat(1000));`, expected: /the `logs` limit/ },
  "a trapping plugin": {
    code: "await tb.trap.spring()",
    expected: /trap\.spring.*(trapped|crashed)/,
    prepare: installTrappingPlugin,
  },
})) {
  test(`${what} gets a clear error, and another client's runs are unharmed`, async (t) => {
    const home = new Home(t);
    await prepare?.(home);
    const { hostile, bystander } = await twoClients(home);
    const witness = await startRun(
      home,
      bystander,
      `const { sessionId } = await tb.thought.forward({ content: "Watching" });
       const isOver = async () => JSON.stringify(await tb.thought.session.get({ sessionId })).includes("All clear");
       while (!(await isOver())) await new Promise((wake) => setTimeout(wake, 50));
       return "unharmed";`,
    );
    const [reply] = await Promise.all([hostile.execute(code), bystander.think()]);
    assert.match(reply.error, expected);
    assert.ok(JSON.stringify(reply).length < 200_000);
    await bystander.evaluate(`tb.thought.forward({ content: "All clear" })`);
    assert.equal(replyOf((await witness.response).result).result, "unharmed");
    assert.equal((await hostile.think()).number, 1);
    await home.run("verify");
  });
}

async function installTrappingPlugin(home) {
  const manifest = join(root, "tests/mcp/trap/plugin.toml");
  await home.run("plugin", "pack", guest("mcp_trap"), "--manifest", manifest, "-o", "trap.wasm");
  await home.run("plugin", "install", "trap.wasm", "--allow-unsigned", "--yes");
}
