import assert from "node:assert/strict";
import { eventually, Home } from "./support/home.js";
import { bearer, scrape } from "./support/observers.js";
import { startRun } from "./support/runs.js";
import { connect, http, HttpWire, test } from "./support/wire.js";

function assertSamples(samples, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, samples.get(name)])), expected);
}

test("metrics count calls, errors, runs, sessions, requests and the store's time", async (t) => {
  const wire = await connect(new Home(t), { transport: "http" });
  await wire.think();
  await wire.think({ context: "another" });
  await wire.execute(`tb.thought.forward({ contnet: 1 })`);
  await wire.call("witmoot_search", { code: "1" });
  const samples = await scrape(wire.server);
  assertSamples(samples, {
    'witmoot_operation_calls_total{operation="thought.forward"}': 3,
    'witmoot_operation_duration_seconds_count{operation="thought.forward"}': 3,
    'witmoot_operation_errors_total{operation="thought.forward",code="invalid-argument"}': 1,
    'witmoot_runs_total{kind="execute",outcome="ok"}': 2,
    'witmoot_runs_total{kind="execute",outcome="error"}': 1,
    'witmoot_runs_total{kind="search",outcome="ok"}': 1,
    'witmoot_store_duration_seconds_count{action="begin"}': 2,
    'witmoot_store_duration_seconds_count{action="end"}': 2,
    'witmoot_http_requests_total{route="/mcp",status="200"}': 5,
    witmoot_active_sessions: 2,
    witmoot_pool_runs_max: 64,
  });
  assert.ok(samples.get('witmoot_store_duration_seconds_sum{action="transact"}') > 0);
});

test("each call of a batch is counted", async (t) => {
  const wire = await connect(new Home(t), { transport: "http" });
  await wire.evaluate(`tb.batch(["a", "b"].map((content) => ({ op: "thought.forward", args: { content } })))`);
  assertSamples(await scrape(wire.server), { 'witmoot_operation_calls_total{operation="thought.forward"}': 2 });
});

test("kills are counted by limit, and denials by what refused", async (t) => {
  const home = new Home(t, { time: "2s", memory: "32 MiB" });
  const wire = await connect(home, { transport: "http", args: ["--role", "reader"] });
  assert.match((await wire.execute("for (;;) {}")).error, /`time` limit/);
  assert.match((await wire.execute("new Uint8Array(64e6).fill(1).length")).error, /`memory` limit/);
  assert.match((await wire.execute(`tb.thought.forward({ content: "No" })`)).error, /denied/);
  assertSamples(await scrape(wire.server), {
    'witmoot_sandbox_kills_total{limit="time"}': 1,
    'witmoot_sandbox_kills_total{limit="memory"}': 1,
    'witmoot_sandbox_kills_total{limit="stack"}': 0,
    'witmoot_sandbox_denials_total{by="gate"}': 1,
    'witmoot_sandbox_denials_total{by="capability"}': 0,
  });
});

test("metrics show the pool in use, its queue, and the runs that were abandoned", async (t) => {
  const home = new Home(t, { runs: 1, time: "1h", queue: "1h" });
  const wire = await connect(home, { transport: "http" });
  const connection = new AbortController();
  await startRun(home, wire, "await new Promise((wake) => setTimeout(wake, 3_000_000))", { signal: connection.signal });
  const queued = wire.think();
  await eventually("a run queues", async () => (await scrape(wire.server)).get("witmoot_pool_runs_queued") === 1);
  const samples = await scrape(wire.server);
  assertSamples(samples, { witmoot_pool_runs: 1, witmoot_pool_runs_max: 1 });
  assert.ok(samples.get("witmoot_pool_instances") >= 1);
  connection.abort();
  await queued;
  assertSamples(await scrape(wire.server), {
    witmoot_pool_runs_queued: 0,
    'witmoot_runs_total{kind="execute",outcome="cancelled"}': 1,
    'witmoot_http_requests_total{route="/mcp",status="499"}': 1,
  });
});

test("nothing that a caller writes makes a series", async (t) => {
  const server = await new Home(t).serve();
  async function seriesAfter(word) {
    const wire = await new HttpWire(server, { name: word, query: `?project=${word}` }).open();
    await wire.think({ context: word });
    await wire.execute(`tb.call("${word}.${word}", {})`);
    await wire.execute(`tb.call("${word === "one" ? "thought.forward" : "THOUGHT.Forward"}", { content: "${word}" })`);
    await wire.execute(`throw Object.assign(new Error("${word}"), { code: "${word}" })`);
    await http(server, `/${word}`);
    await scrape(server);
    // A commit may be over before its run asks for it.
    return [...(await scrape(server)).keys()].filter((name) => !name.includes('action="sync"')).sort();
  }
  assert.deepEqual(await seriesAfter("one"), await seriesAfter("two"));
});

test("only a token that spans every project and operation, or names the metrics, may scrape", async (t) => {
  const home = new Home(t);
  const token = async (...args) => bearer(await home.run("token", "create", ...args));
  const scraper = await token("prometheus", "--role", "reader", "--allow", "witmoot.metrics");
  const cases = [
    [{}, 401],
    [scraper, 200],
    [await token("reader", "--role", "reader"), 200],
    [await token("confined", "--role", "operator", "--project", "shop"), 403],
    [await token("narrow", "--allow", "thought.*"), 403],
  ];
  const server = await home.serve();
  for (const [headers, status] of cases) assert.equal((await http(server, "/metrics", { headers })).status, status);
  const wire = await new HttpWire(server, { headers: scraper }).open();
  assert.match((await wire.execute(`tb.call("thought.session.list", {})`)).error, /denied/);
});
