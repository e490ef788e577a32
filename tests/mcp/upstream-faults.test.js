// Upstream servers that are awkward, slow or broken.
import assert from "node:assert/strict";
import { eventually } from "./support/home.js";
import { listen } from "./support/scripted-server.js";
import { addScripted, failure, isRunning, scene, scripted } from "./support/upstream.js";
import { NEW, OLD, connect, test } from "./support/wire.js";

const pidOf = (client) => client.evaluate(`(await tb.mcp.s.where()).structuredContent.pid`);

for (const revision of ["2024-11-05", OLD, NEW]) {
  test(`arguments, results, errors and changes of the list (${revision})`, async (t) => {
    const { home, client } = await scene(t);
    const server = await addScripted(home, "s", { revision });
    const args = { snake_case: null, "Odd Key": [1.5, { deep: "\u0000é" }], args: "{}" };
    const echoed = await client.evaluate(`tb.mcp.s.echo(${JSON.stringify(args)})`);
    assert.equal(JSON.stringify(echoed), JSON.stringify({ content: [], structuredContent: { args } }));
    assert.equal((await failure(client, `tb.mcp.s.echo([1])`)).code, "invalid-argument");

    const content = [
      { type: "audio", data: "AAAA", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "file:///a", blob: "AAAA" } },
      { type: "resource_link", uri: "file:///b", name: "b" },
      { type: "hologram", depth: 3 },
    ];
    assert.deepEqual(await client.evaluate(`tb.mcp.s.reply(${JSON.stringify({ content })})`), { content });
    assert.equal((await client.evaluate(`tb.mcp.s.again()`)).content[0].text, "later");

    const result = { content: [{ type: "text", text: "No such city" }], structuredContent: { status: 404 } };
    const thrown = await failure(client, `tb.mcp.s.reply(${JSON.stringify({ ...result, isError: true })})`);
    assert.deepEqual([thrown.code, thrown.message, thrown.payload.result], ["tool-error", "No such city", result]);
    assert.equal((await failure(client, `tb.mcp.s.refuse({ code: -32602 })`)).code, "invalid-argument");
    assert.match((await failure(client, `tb.mcp.s.refuse({ code: -32000 })`)).message, /error -32000: not today/);
    assert.match((await failure(client, `tb.mcp.s.reply({ content: 7 })`)).message, /not MCP/);

    await client.evaluate(`tb.mcp.s.grow({ name: "fresh" })`);
    await eventually("the new tool is listed", () => client.evaluate(`catalog.describe("mcp.s.fresh")`));
    assert.equal(server.had("start").length, 2, "once to be added, and once for all the calls");
  });
}

test("every tool gets a name of its own, and huge ones are cut down", async (t) => {
  const { home, client } = await scene(t, { result: 1_000_000 });
  const long = "long".repeat(30);
  const names = [
    "get-sum",
    "getSum",
    "get.sum",
    "a b/c",
    "2fa",
    "查询",
    "库存",
    "then",
    "__proto__",
    "name",
    `${long}1`,
    `${long}2`,
  ];
  const wide = Object.fromEntries(
    Array.from({ length: 50 }, (_, i) => [`p${i}`, { type: "string", description: "d".repeat(5000) }]),
  );
  const loop = {
    type: "object",
    properties: Object.fromEntries([..."abcdefghijklmnopqrst"].map((key) => [key, { $ref: "#" }])),
  };
  const tools = [
    ...names.map((name) => ({ name, inputSchema: { type: "object" } })),
    { name: "huge", description: "*/ é".repeat(100_000), inputSchema: { type: "object", properties: wide } },
    { name: "loop", inputSchema: { ...loop, oneOf: [{ required: ["a"] }] } },
    { name: "schemaless" },
    { description: "It has no name" },
  ];
  const { command } = scripted(home, { tools, endless: true });
  await home.run("upstream", "add", "s", ...command);
  assert.equal(JSON.parse(await home.run("upstream", "list", "--json"))[0].leftOut, 1);

  const entries = await client.evaluate(`catalog.operations.filter(({ plugin }) => plugin === "mcp")`);
  const of = (tool) => entries.find(({ upstream }) => upstream.tool === tool);
  assert.deepEqual(
    ["getSum", "a b/c", "2fa"].map((tool) => of(tool).name),
    ["mcp.s.getSum", "mcp.s.aBC", "mcp.s._2fa"],
  );
  assert.equal(of("huge").description.length, 4001);
  assert.deepEqual(Object.keys(of("huge").inputSchema.properties), Object.keys(wide));
  for (const entry of entries) assert.ok(JSON.stringify(entry).length < 100_000, entry.name);

  const flat = await connect(home, { transport: "stdio", args: ["--surface", "flat"] });
  const listed = (await flat.result("tools/list")).tools;
  for (const { name, description, inputSchema } of listed) {
    assert.match(name, /^[\w-]{1,50}$/);
    assert.ok(description.length <= 2048 && !inputSchema.oneOf && inputSchema.properties, name);
  }
  for (const tool of [...names, "schemaless"]) {
    const { name } = listed.find(({ title }) => title === of(tool).name);
    const results = [
      await client.evaluate(`tb.${of(tool).name}()`),
      await client.evaluate(`tb.call(${JSON.stringify(`mcp.s.${tool}`)})`),
      await flat.result("tools/call", { name }),
    ];
    for (const { content } of results) assert.equal(content[0].text, tool);
  }
});

test("a server that crashes is started again, less and less often", async (t) => {
  const { home, client } = await scene(t);
  const server = await addScripted(home, "s");
  const first = await pidOf(client);
  const crash = await failure(client, `tb.mcp.s.crash()`);
  assert.equal(crash.code, "upstream-unavailable");
  assert.match(crash.message, /may have carried out the call.*exit status: 3.*ends:\n(noise\n)+out of cheese$/);
  assert.match((await home.timeline()).at(-1).summary, /outcome is unknown/);
  assert.notEqual(await pidOf(client), first);

  server.play({ broken: true });
  await failure(client, `tb.mcp.s.crash()`);
  let starts, message;
  await eventually("calls are refused", async () => {
    starts = server.had("start").length;
    ({ message } = await failure(client, `tb.mcp.s.echo()`));
    assert.match(message, /it is broken/);
    return /is not tried again for \d+s/.test(message);
  });
  assert.equal(server.had("start").length, starts);

  server.play({});
  await home.run("upstream", "reconnect", "s");
  assert.ok(await pidOf(client));
});

test("a call that runs out of time, is cancelled or returns too much leaves the server running", async (t) => {
  const { home, client } = await scene(t, { output: "1 MiB" });
  const server = await addScripted(home, "s");
  const pid = await pidOf(client);

  const request = client.scriptMessage(`tb.mcp.s.hang()`);
  client.send(request);
  const hanging = () => server.had("tools/call").find(({ params }) => params.name === "hang");
  await eventually("the call arrives", hanging);
  await client.notify("notifications/cancelled", { requestId: request.id });
  await eventually(
    "the server is told",
    () => server.had("notifications/cancelled")[0]?.params.requestId === hanging().id,
  );
  await eventually("it is on the ledger", async () => /Given up on/.test((await home.timeline()).at(-1).summary));

  assert.equal((await failure(client, `tb.mcp.s.big({ bytes: 2 ** 21 })`)).code, "limit");
  assert.equal(await pidOf(client), pid);

  const slow = await addScripted(home, "slow", {}, "--timeout", "200ms");
  const { code, message } = await failure(client, `tb.mcp.slow.hang()`);
  assert.deepEqual([code, /within 200ms, which is its `--timeout`/.test(message)], ["timeout", true]);
  await eventually("the server is told", () => slow.had("notifications/cancelled").length === 1);
  assert.ok(isRunning(slow.had("start").at(-1).pid));
});

test("a server that cannot start is not added, and one that dies of a newer greeting is", async (t) => {
  const { home } = await scene(t);
  const mute = scripted(home, { mute: true });
  for (const [args, stderr] of [
    [["--", "no-such-program"], /was not added: there is no program `no-such-program` on its PATH/],
    [scripted(home, { broken: true }).command, /exit status: 1[^]*it is broken/],
    [["--start-timeout", "1s", ...mute.command], /did not answer as an MCP server within 1s/],
  ]) {
    await assert.rejects(home.run("upstream", "add", "s", ...args), { stderr });
  }
  assert.ok(!mute.had("start").some(({ pid }) => isRunning(pid)));
  assert.equal(await home.run("upstream", "list", "--json"), "[]\n");

  const touchy = await addScripted(home, "s", { touchy: true });
  await home.run("call", "mcp.s.echo");
  assert.equal(touchy.had("server/discover").length, 1, "its revision is remembered");
});

for (const revision of [OLD, NEW]) {
  test(`a server on HTTP that refuses, redirects, hangs or says too much (${revision})`, async (t) => {
    const { home, client } = await scene(t, { output: "1 MiB" });
    const [server, elsewhere] = [await listen(home, { revision }), await listen(home)];
    const add = (name, ...flags) => home.run("upstream", "add", name, "--url", server.url, ...flags);
    Object.assign(server, { status: 401, headers: { "www-authenticate": "Bearer" } });
    await assert.rejects(add("s"), { stderr: /wants other credentials/ });
    Object.assign(server, { status: 307, headers: { location: elsewhere.url } });
    await assert.rejects(add("s"), { stderr: /307/ });
    assert.deepEqual(elsewhere.requests, []);

    server.status = undefined;
    await add("s");
    assert.equal((await failure(client, `tb.mcp.s.big({ bytes: 2 ** 21 })`)).code, "limit");
    server.status = 503;
    assert.match((await failure(client, `tb.mcp.s.echo()`)).message, /HTTP 503/);
    server.status = undefined;
    await client.evaluate(`tb.mcp.s.echo()`);

    await add("slow", "--timeout", "2s");
    assert.equal((await failure(client, `tb.mcp.slow.hang()`)).code, "timeout");
    const isCancellation = ({ method, params, isClosed }) =>
      revision === NEW ? params?.name === "hang" && isClosed : method === "notifications/cancelled";
    await eventually("the server is told", () => server.requests.some(isCancellation));
  });
}
