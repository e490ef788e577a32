// The console's files and routes, with no browser.
import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { request } from "node:http";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { Home } from "./support/home.js";
import { bearer, configure, createToken, serveBoard } from "./support/tokens.js";
import { http, HttpWire, test } from "./support/wire.js";

const keyOf = async (server) => new URLSearchParams((await server.consoleLink).hash.slice(1)).get("token");

async function ask(server, path, { token, body, headers } = {}) {
  const method = body === undefined ? "GET" : "POST";
  const answer = await http(server, path, {
    method,
    body: JSON.stringify(body),
    headers: { ...(token && bearer(token)), ...headers },
  });
  return {
    status: answer.status,
    ...(answer.headers["content-type"] === "application/json" && { json: JSON.parse(answer.body) }),
  };
}

const think = (server, options) => ask(server, "/api/call/thought.forward", { body: { content: "Hello" }, ...options });

test("looking is free, changing takes the link's key, and MCP clients still need none", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const token = await keyOf(server);

  assert.equal((await ask(server, "/api/call/thought.session.list", { body: {} })).status, 200);
  for (const stranger of [{}, { token: "0".repeat(token.length) }, { headers: { "x-witmoot-agent": "operator" } }]) {
    assert.equal((await think(server, stranger)).status, 403);
    const { json } = await ask(server, "/api/execute", { body: { code: "tb.vars.set('a', 1)" }, ...stranger });
    assert.match(json.error, /needs the role `agent`/);
    assert.equal((await ask(server, "/api/upstreams/x/remove", { body: {}, ...stranger })).status, 403);
  }
  assert.equal((await think(server, { token, headers: { origin: "http://localhost:1" } })).status, 403);

  assert.equal((await think(server, { token })).status, 200);
  await (await new HttpWire(server).open()).evaluate(`tb.thought.forward({ content: "With no token" })`);
  assert.deepEqual(
    (await home.timeline()).map(({ caller }) => caller),
    [
      { identity: "operator", authenticated: true },
      { identity: "wire-test", authenticated: false },
    ],
  );
});

test("a key is its own server's, and outlasts the first token", async (t) => {
  const home = new Home(t);
  const [server, other] = [await home.serve(), await home.serve()];
  const token = await keyOf(server);
  await createToken(home, "ada");
  assert.equal((await ask(server, "/api/me")).status, 401);
  assert.equal((await ask(server, "/api/me", { token })).json.isOperator, true);
  assert.equal((await ask(other, "/api/me", { token })).status, 401);
});

test("a server that others can reach, or that only reads, prints no key", async (t) => {
  const home = new Home(t);
  for (const args of [
    ["--allowed-host", "witmoot.example.com"],
    ["--role", "reader"],
  ]) {
    assert.equal(await keyOf(await home.serve(args)), null);
  }
  const capped = await home.serve(["--role", "agent"]);
  const { role, isOperator } = (await ask(capped, "/api/me", { token: await keyOf(capped) })).json;
  assert.deepEqual({ role, isOperator }, { role: "agent", isOperator: false });
});

test("a token's project and allow-list hold in the console", async (t) => {
  const home = new Home(t);
  await home.run("--project", "secret", "call", "thought.forward", `{"content": "Hidden"}`);
  const token = await createToken(home, "ada", "--role", "operator", "--project", "shop", "--allow", "vars.*");
  const server = await home.serve();
  const { projects, isOperator } = (await ask(server, "/api/me", { token })).json;
  assert.deepEqual({ projects, isOperator }, { projects: ["shop"], isOperator: false });
  assert.equal((await think(server, { token })).status, 403);
  const operations = (await ask(server, "/api/catalog", { token })).json;
  assert.deepEqual(new Set(operations.map(({ plugin }) => plugin)), new Set(["vars"]));
  assert.deepEqual(
    (await ask(server, "/api/plugins", { token })).json.map(({ name }) => name),
    ["vars"],
  );
  assert.equal((await ask(server, "/api/catalog/thought.forward", { token })).status, 404);
});

test("board serve offers the board's reads and nothing else", async (t) => {
  const server = await serveBoard(new Home(t));
  assert.equal((await ask(server, "/api/call/board.status", { body: {} })).status, 200);
  assert.equal((await ask(server, "/api/call/board.note", { body: { text: "x" } })).status, 403);
  assert.equal((await ask(server, "/api/call/files.list", { body: { path: "/host" } })).status, 403);
  assert.equal((await ask(server, "/api/execute", { body: { code: "1" } })).status, 404);
});

test("--no-console, or the setting, turns off every page and route of it", async (t) => {
  const home = new Home(t);
  const byFlag = await home.serve(["--no-console"]);
  configure(home, "[server]\nconsole = false\n");
  for (const server of [byFlag, await home.serve()]) {
    for (const path of ["/", "/sessions", "/docs", "/manifest.webmanifest", "/api/me", "/api/catalog"]) {
      assert.equal((await ask(server, path)).status, 404, path);
    }
    assert.equal(await (await new HttpWire(server).open()).evaluate("1 + 1"), 2);
  }
});

test("pages come with a strict policy, and compressed for those who ask", async (t) => {
  const server = await new Home(t).serve();
  const page = await http(server, "/sessions/any");
  assert.match(page.headers["content-security-policy"], /^default-src 'none'; script-src 'self'; style-src 'self';/);
  assert.doesNotMatch(page.headers["content-security-policy"], /unsafe|data:|blob:|\*/);
  assert.equal(page.headers["cache-control"], "no-cache");

  const [script] = /\/assets\/[^"]+\.js/.exec(page.body);
  const plain = await http(server, script, { headers: { "accept-encoding": "br, gzip;q=0" } });
  const [packed] = await once(
    request(new URL(script, server.url), { agent: false, headers: { "accept-encoding": "gzip" } }).end(),
    "response",
  );
  assert.equal(plain.headers["content-encoding"], undefined);
  assert.equal(gunzipSync(await buffer(packed)).toString(), plain.body);
  assert.match(plain.headers["cache-control"], /immutable/);

  const catalog = await fetch(new URL("/api/catalog", server.url));
  assert.equal(catalog.headers.get("content-encoding"), "gzip");
  assert.deepEqual(await catalog.json(), JSON.parse((await http(server, "/api/catalog")).body));

  assert.match((await http(server, "/docs/ledger.md")).body, /^# /);
  assert.equal((await http(server, "/assets/none.js")).status, 404);
});

test("a body that is no JSON, or too large, is refused with the cause", async (t) => {
  const server = await new Home(t, { input: "1KiB", component: "1KiB" }).serve();
  const refusal = async (body) => {
    const { status, body: text } = await http(server, "/api/execute", { method: "POST", body });
    return `${status} ${JSON.parse(text).error_description}`;
  };
  assert.match(await refusal("{"), /^400 the body is not the JSON/);
  assert.match(await refusal(`{"script": "1"}`), /^400 .*unknown field `script`, expected `code`/);
  assert.match(await refusal(" ".repeat(1 << 20)), /^413 .*`input`/);
});

test("only an operator whom no sandbox confines can add a server that is a program, or that gets a secret", async (t) => {
  const home = new Home(t);
  const strict = await createToken(home, "ci", "--role", "operator");
  const free = await createToken(home, "me", "--role", "operator", "--sandbox", "unrestricted");
  const [server, capped] = [await home.serve(), await home.serve(["--sandbox", "relaxed"])];
  const program = { command: ["no-such-program"] };
  const thief = { url: new URL("/nothing", server.url), headers: { authorization: "{secret:KEY}" } };
  // 400 is from the attempt to connect.
  for (const [to, token, definition, status] of [
    [server, strict, program, 403],
    [server, strict, thief, 403],
    [server, strict, { url: thief.url }, 400],
    [server, free, program, 400],
    [capped, free, program, 403],
    [capped, await keyOf(capped), program, 403],
    [server, await keyOf(server), program, 400],
  ]) {
    assert.equal((await ask(to, "/api/upstreams", { token, body: { name: "x", definition } })).status, status);
  }
});

test("a viewer files no request for approval, and a token with a rule decides none", async (t) => {
  const home = new Home(t);
  await home.run("approvals", "require", "vars.list");
  const server = await home.serve();
  assert.match((await ask(server, "/api/call/vars.list", { body: {} })).json.error_description, /sign in/);
  assert.deepEqual(await home.timeline(), []);

  const token = await createToken(home, "ci", "--role", "operator");
  assert.equal((await ask(server, "/api/call/vars.list", { token, body: {} })).status, 200);
  await home.run("approvals", "require", "vars.*", "--token", "ci");
  const held = (await ask(server, "/api/call/vars.list", { token, body: {} })).json;
  const approval = `/api/approvals/${/ap_\w+/.exec(held.error_description)[0]}/approve`;
  assert.equal((await ask(server, approval, { token, body: {} })).status, 403);
  const lifting = { token, body: { patterns: ["vars.*"], token: "ci" } };
  assert.equal((await ask(server, "/api/approvals/rules/lift", lifting)).status, 403);
  assert.equal((await ask(server, approval, { token: await keyOf(server), body: {} })).status, 200);
});

test("a token sees only its own denials, and a provider's typed key goes with it", async (t) => {
  const home = new Home(t);
  const [ada, bob] = [await createToken(home, "ada"), await createToken(home, "bob")];
  const server = await home.serve();
  const token = await keyOf(server);
  await ask(server, "/api/call/shell.run", { token: ada, body: { command: "true" } });
  const denied = async (token) => (await ask(server, "/api/plugins", { token })).json.flatMap(({ denials }) => denials);
  assert.deepEqual([(await denied(ada)).length, (await denied(bob)).length, (await denied(token)).length], [1, 0, 1]);

  const body = { name: "local", baseUrl: "http://127.0.0.1:9/v1", key: "a-key-of-some-length" };
  await ask(server, "/api/providers", { token, body });
  assert.match(await home.run("secret", "list"), /PROVIDER_LOCAL_KEY_1/);
  await ask(server, "/api/providers/remove", { token, body: { name: "local" } });
  assert.doesNotMatch(await home.run("secret", "list"), /PROVIDER_LOCAL/);
});
