import assert from "node:assert/strict";
import { Home } from "./support/home.js";
import { connect, http, HttpWire, NEW, OLD, test } from "./support/wire.js";

test("/health answers, and other paths are a plain 404", async (t) => {
  const server = await new Home(t).serve();
  assert.equal(JSON.parse((await http(server, "/health")).body).status, "ok");
  for (const path of ["/.well-known/oauth-protected-resource", "/.well-known/oauth-authorization-server/mcp", "/sse"]) {
    const { status, headers } = await http(server, path);
    assert.deepEqual([status, headers["content-type"]], [404, "text/plain; charset=utf-8"]);
  }
  for (const method of ["GET", "DELETE"]) {
    const { status, headers } = await http(server, "/mcp", { method, headers: { accept: "text/event-stream" } });
    assert.deepEqual([status, headers.allow], [405, "POST"]);
  }
});

test("every route checks Host and Origin", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "http" });
  const { port } = wire.server.url;
  const statuses = async (headers) => [
    (await wire.post(wire.message("ping"), { headers })).status,
    (await http(wire.server, "/health", { headers })).status,
    (await http(wire.server, "/other", { headers })).status,
  ];
  for (const host of [`localhost:${port}`, `LOCALHOST:${port}`, `127.0.0.1:${port}`, `[::1]:${port}`]) {
    assert.deepEqual(await statuses({ host }), [200, 200, 404], host);
    assert.deepEqual(await statuses({ host, origin: `http://${host}` }), [200, 200, 404], host);
  }
  for (const headers of [
    { host: `rebound.example:${port}` },
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
    { host: `localhost.rebound.example:${port}` },
    { host: `127.0.0.1.rebound.example:${port}` },
    { host: `rebound.example@localhost:${port}` },
    { origin: "https://page.example" },
    { origin: `http://localhost.page.example:${port}` },
    { origin: `http://localhost:${port - 1}` },
    { origin: "null" },
  ]) {
    assert.deepEqual(await statuses(headers), [403, 403, 403], JSON.stringify(headers));
  }
});

test("only loopback can be listened on, and each refusal says what to do", async (t) => {
  const home = new Home(t);
  const { url } = await home.serve([], "localhost:0");
  for (const [listen, stderr] of [
    ["0.0.0.0:0", /only loopback is allowed; use 127\.0\.0\.1:0/],
    ["[::]:0", /only loopback is allowed/],
    ["1731", /give a loopback address and a port/],
    [url.host, /already in use/],
  ]) {
    await assert.rejects(home.run("serve", "--listen", listen), { stderr });
  }
});

test(`the headers of revision ${NEW} must agree with the body`, async (t) => {
  const wire = await connect(new Home(t), { transport: "http", version: NEW });
  const outcome = async (client, message, headers) => {
    const { status, body } = await client.post(message, { headers });
    return [status, JSON.parse(body).error?.code];
  };
  const call = wire.scriptMessage("1");
  assert.deepEqual(await outcome(wire, call), [200, undefined]);
  for (const headers of [{ "mcp-protocol-version": OLD }, { "mcp-method": "tools/list" }, { "mcp-name": "other" }]) {
    assert.deepEqual(await outcome(wire, call, headers), [400, -32020]);
  }
  assert.deepEqual(await outcome(wire, wire.message("ping")), [404, -32601]);
  const future = new HttpWire(wire.server, { version: "2099-01-01" });
  assert.deepEqual(await outcome(future, future.message("tools/list")), [400, -32022]);
  assert.equal(wire.headers["mcp-session-id"], undefined);
});

test("a body that is not a message, or a misspelt parameter, is a 400 that says so", async (t) => {
  const wire = await connect(new Home(t), { transport: "http" });
  for (const [body, code] of [
    ["{", -32700],
    ["[]", -32600],
  ]) {
    const response = await wire.post(body);
    assert.deepEqual([response.status, JSON.parse(response.body).error.code], [400, code]);
  }
  wire.query = "?projct=alpha";
  const { status, body } = await wire.post(wire.message("ping"));
  assert.equal(status, 400);
  assert.match(JSON.parse(body).error.message, /\?project=NAME.*projct/);
});

test("no session id is ever refused, nor the lack of one", async (t) => {
  const server = await new Home(t).serve();
  for (const id of [undefined, "6f1c0a52-other-server", "1.", "1..", "1.a.!", `1.${"a".repeat(5000)}.`]) {
    const wire = new HttpWire(server, { headers: id && { "mcp-session-id": id } });
    assert.equal((await wire.think()).content, "A thought");
  }
});
