import assert from "node:assert/strict";
import { eventually, Home } from "./support/home.js";
import { scrape, serveLogged, startCollector } from "./support/observers.js";
import { connect, HttpWire, replyOf, test, testEverywhere } from "./support/wire.js";

const [TRACE, CALLER] = ["0af7651916cd43dd8448eb211c80319c", "00f067aa0ba902b7"];
const traceparent = `00-${TRACE}-${CALLER}-01`;
const think = `tb.thought.forward({ content: "Swordfish" })`;

async function traced(t, env = {}) {
  const home = new Home(t);
  const collector = await startCollector(home);
  Object.assign(home.env, { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...env });
  return { home, collector };
}

/** Spans wait five seconds for company, so those that have come by now were sent at the exit. */
async function stop({ server }) {
  if (server.stdin) server.stdin.end();
  else server.kill("SIGTERM");
  assert.equal(await server.exited, 0);
}

/** The names from the caller's span down to the first span of this name. */
function lineage(spans, name) {
  const above = (id) => {
    const span = spans.find((span) => span.id === id);
    return span ? [...above(span.parent), span.name] : [id];
  };
  return above(spans.find((span) => span.name === name)?.id);
}

testEverywhere("a trace goes on from `_meta` to the script, the operation and the store", async (t, way) => {
  const { home, collector } = await traced(t);
  const wire = await connect(home, way);
  const message = wire.scriptMessage(think);
  message.params._meta = { ...message.params._meta, traceparent };
  assert.equal(replyOf((await wire.send(message)).result).error, undefined);
  await stop(wire);
  const { spans } = collector;
  assert.deepEqual(lineage(spans, "store.transact"), [
    CALLER,
    "tools/call",
    "script",
    "thought.forward",
    "store.transact",
  ]);
  assert.deepEqual([...new Set(spans.map(({ trace }) => trace))], [TRACE]);
  const script = spans.find(({ name }) => name === "script");
  assert.equal(script.attributes["witmoot.run"], (await home.timeline())[0].run);
  assert.equal(script.resource["service.name"], "witmoot");
});

test("a trace goes on from a header, unless that is malformed or not sampled", async (t) => {
  const { home, collector } = await traced(t, { OTEL_SERVICE_NAME: "moot", OTEL_EXPORTER_OTLP_HEADERS: "x-key=k" });
  const server = await home.serve();
  for (const header of [traceparent, "nonsense", `00-${"1".repeat(32)}-${CALLER}-00`]) {
    await new HttpWire(server, { headers: { traceparent: header } }).think();
  }
  await stop({ server });
  const requests = collector.spans.filter(({ name }) => name === "tools/call");
  assert.deepEqual(
    requests.map(({ trace, parent }) => [trace === TRACE, parent]),
    [
      [true, CALLER],
      [false, undefined],
    ],
  );
  assert.equal(requests[0].resource["service.name"], "moot");
  assert.deepEqual([collector.requests[0].path, collector.requests[0].headers["x-key"]], ["/v1/traces", "k"]);
});

test("a trace follows a call to another thread, and into the script that it runs", async (t) => {
  const { home, collector } = await traced(t, { TRACEPARENT: traceparent });
  await home.run(
    "exec",
    "-e",
    `
    const { id } = await tb.notebook.document.create({ title: "Traced" });
    await tb.notebook.cell.add({ notebookId: id, kind: "code", filename: "a.js", content: ${JSON.stringify(`await ${think}`)} });
    await tb.notebook.document.run({ notebookId: id });`,
  );
  assert.deepEqual(lineage(collector.spans, "thought.forward"), [
    CALLER,
    "witmoot exec",
    "script",
    "notebook.document.run",
    "thought.forward",
  ]);
});

test("spans hold no script, argument, result or error message", async (t) => {
  const { home, collector } = await traced(t, { WITMOOT_TELEMETRY_LOG_LEVEL: "error" });
  const wire = await connect(home, { transport: "http" });
  for (const code of [think, `"Swordfish"`, `tb.thought.forward({ Swordfish: 1 })`, `tb.call("Swordfish.x", {})`]) {
    await wire.execute(`console.log("Swordfish"); ${code}`, { context: "Swordfish" });
  }
  await stop(wire);
  assert.doesNotMatch(Buffer.concat(collector.requests.map(({ body }) => body)).toString("latin1"), /swordfish/i);
  const failed = collector.spans
    .filter(({ failed }) => failed)
    .map(({ name, attributes }) => `${name} ${attributes["error.type"]}`);
  assert.deepEqual([...new Set(failed)].sort(), [
    "script failed",
    "thought.forward invalid-argument",
    "tools/call failed",
  ]);
});

test("a long run keeps its outer spans, and only so many others", async (t) => {
  const { home, collector } = await traced(t);
  await home.run("exec", "-e", `for (let i = 0; i < 300; i++) await ${think}`);
  assert.equal(collector.spans.length, 502);
  assert.ok(collector.spans.some(({ name }) => name === "script"));
});

test("nothing is sent when traces are turned off, not sampled, or meant for gRPC", async (t) => {
  for (const env of [
    { OTEL_SDK_DISABLED: "true" },
    { OTEL_TRACES_EXPORTER: "none" },
    { OTEL_TRACES_SAMPLER: "always_off" },
    { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" },
    { WITMOOT_TELEMETRY_SAMPLE_RATIO: "0" },
  ]) {
    const { home, collector } = await traced(t, env);
    await home.run("exec", "-e", "1");
    assert.deepEqual(collector.requests, [], JSON.stringify(env));
  }
});

test("a collector that is gone costs one warning, and one that never answers cannot hold up the exit", async (t) => {
  const { home, collector } = await traced(t, { OTEL_BSP_SCHEDULE_DELAY: "10" });
  collector.stop();
  const server = await serveLogged(home);
  const lost = async () => (await scrape(server)).get('witmoot_trace_spans_total{outcome="failed"}');
  for (let round = 0; round < 2; round++) {
    const before = await lost();
    await new HttpWire(server).think();
    await eventually("more spans are lost", async () => (await lost()) > before);
  }
  await stop({ server });
  assert.equal(server.lines.filter((line) => line.includes("spans are dropped")).length, 1);

  const deaf = await startCollector(home, { isDeaf: true });
  Object.assign(home.env, { WITMOOT_TELEMETRY_OTLP_ENDPOINT: deaf.url, OTEL_EXPORTER_OTLP_TIMEOUT: "3600000" });
  assert.equal(JSON.parse(await home.run("exec", "-e", "1 + 1")).result, 2);
  await eventually("it was asked", () => deaf.requests.length > 0);
});
