// A server that has room for one run, and allows it an hour, answers a second script only if the first has stopped.
import assert from "node:assert/strict";
import { eventually, Home } from "./support/home.js";
import { startRun } from "./support/runs.js";
import { connect, http, HttpWire, NEW, OLD, replyOf, test, testEverywhere } from "./support/wire.js";

const oneLongRun = { runs: 1, time: "1h", queue: "1m" };
const endless = { "a loop": "for (;;) {}", "a wait": "await new Promise((wake) => setTimeout(wake, 3_000_000))" };

for (const [what, code] of Object.entries(endless)) {
  for (const version of [OLD, NEW]) {
    test(`notifications/cancelled stops ${what}, which gets no response (stdio, ${version})`, async (t) => {
      const home = new Home(t, oneLongRun);
      const wire = await connect(home, { transport: "stdio", version });
      const run = await startRun(home, wire, code);
      wire.notify("notifications/cancelled", { requestId: run.id });
      assert.equal((await wire.think()).number, 2);
      assert.equal(run.ended, false);
    });

    test(`closing stdin stops ${what} and the server (${version})`, async (t) => {
      const home = new Home(t, oneLongRun);
      const wire = await connect(home, { transport: "stdio", version });
      const run = await startRun(home, wire, code);
      wire.server.stdin.end();
      assert.match(replyOf((await run.response).result).error, /stdin closed/);
      assert.equal(await wire.server.exited, 0);
      await home.run("verify");
    });

    test(`closing the connection stops ${what} (http, ${version})`, async (t) => {
      const home = new Home(t, oneLongRun);
      const wire = await connect(home, { transport: "http", version });
      const connection = new AbortController();
      await startRun(home, wire, code, { signal: connection.signal });
      connection.abort();
      assert.equal((await wire.think()).number, 2);
    });
  }

  test(`an older client's notifications/cancelled stops ${what} (http)`, async (t) => {
    const home = new Home(t, oneLongRun);
    const wire = await connect(home, { transport: "http" });
    const run = await startRun(home, wire, code);
    await wire.notify("notifications/cancelled", { requestId: run.id });
    assert.equal(await run.response, undefined);
    assert.equal((await wire.think()).number, 2);
  });
}

test("one HTTP client cannot cancel another's request of the same id", async (t) => {
  const home = new Home(t, { ...oneLongRun, queue: "100ms" });
  const wire = await connect(home, { transport: "http" });
  const run = await startRun(home, wire, endless["a wait"]);
  for (const other of [await new HttpWire(wire.server).open(), new HttpWire(wire.server)]) {
    await other.notify("notifications/cancelled", { requestId: run.id });
    assert.match((await other.execute("1")).error, /busy/);
  }
  assert.equal(run.ended, false);
});

async function drainingServer(home, signal, code) {
  const wire = await connect(home, { transport: "http" });
  const run = await startRun(home, wire, code);
  wire.server.kill(signal);
  await eventually("/health says so", async () => (await http(wire.server, "/health")).status === 503);
  return { wire, run };
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`after ${signal} the HTTP server takes nothing new, and lets its runs finish`, async (t) => {
    const home = new Home(t, { time: "1h", drain: "1h" });
    const { wire, run } = await drainingServer(
      home,
      signal,
      `
      while (!JSON.stringify(await tb.thought.session.list()).includes("Go on")) {
        await new Promise((wake) => setTimeout(wake, 50));
      }
      return (await tb.thought.forward({ content: "Done" })).number`,
    );
    assert.equal(JSON.parse((await http(wire.server, "/health")).body).status, "draining");
    const refused = await wire.post(wire.scriptMessage(`tb.thought.forward({ content: "Too late" })`));
    assert.deepEqual([refused.status, refused.headers["retry-after"]], [503, "1"]);
    await home.run("call", "thought.session.start", '{"title":"Go on"}');
    assert.equal(replyOf((await run.response).result).result, 2);
    assert.equal(await wire.server.exited, 0);
    assert.equal(JSON.parse(await home.run("verify", "--json")).entries, 3);
  });

  test(`a second ${signal} stops the runs, tells their clients, and ends the HTTP server cleanly`, async (t) => {
    const home = new Home(t, { ...oneLongRun, drain: "1h" });
    const { wire, run } = await drainingServer(home, signal, endless["a loop"]);
    assert.equal(run.ended, false);
    wire.server.kill(signal);
    assert.match(replyOf((await run.response).result).error, /shutting down/);
    assert.equal(await wire.server.exited, 0);
    await home.run("verify");
  });
}

test("a run that outlasts the `drain` limit is stopped", async (t) => {
  const home = new Home(t, { ...oneLongRun, drain: "200ms" });
  const wire = await connect(home, { transport: "http" });
  const run = await startRun(home, wire, endless["a loop"]);
  wire.server.kill("SIGTERM");
  assert.match(replyOf((await run.response).result).error, /shutting down/);
  assert.equal(await wire.server.exited, 0);
});

test("long runs that take turns for a newcomer's sake all finish", async (t) => {
  const wire = await connect(new Home(t), { transport: "http" });
  const compute = `for (const end = Date.now() + 1000; Date.now() < end; ); return "done"`;
  let results;
  Promise.all([1, 2, 3].map(() => wire.execute(compute))).then(
    (replies) => (results = replies.map(({ result }) => result)),
  );
  await eventually("they finish", async () => (await wire.evaluate("1")) && results);
  assert.deepEqual(results, ["done", "done", "done"]);
});

testEverywhere("when the pool stays full, a caller is told that the server is busy", async (t, way) => {
  const home = new Home(t, { ...oneLongRun, queue: "100ms" });
  const wire = await connect(home, way);
  await startRun(home, wire, endless["a loop"]);
  assert.match((await wire.execute("1")).error, /busy/);
  assert.equal((await wire.result("tools/list")).tools.length, 2);
});

test("a caller in the queue runs when its turn comes, unless it has cancelled", async (t) => {
  const home = new Home(t, oneLongRun);
  const wire = await connect(home, { transport: "stdio" });
  const run = await startRun(home, wire, endless["a loop"]);
  const impatient = wire.scriptMessage(`tb.thought.forward({ content: "Never recorded" })`);
  wire.send(impatient);
  const patient = wire.think();
  await wire.result("ping");
  wire.notify("notifications/cancelled", { requestId: impatient.id });
  await wire.result("ping");
  wire.notify("notifications/cancelled", { requestId: run.id });
  assert.equal((await patient).number, 2);
  assert.equal((await wire.think()).number, 3);
});
