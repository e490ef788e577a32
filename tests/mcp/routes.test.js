// Every route, tried by every kind of caller.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { Issuer } from "./support/issuer.js";
import { root } from "./support/paths.js";
import { bearer, configure, createToken, serveBoard } from "./support/tokens.js";
import { HttpWire, test } from "./support/wire.js";

const callers = ["no token", "a revoked token", "a reader's", "another project's", "an operator's"];
const open = [200, 200, 200, 200, 200];
const closed = [401, 401, 200, 403, 200];

// Each is asked for in the project `shop`, and has a status for each of the callers.
const routes = [
  { route: "/health", on: ["serve", "board"], statuses: open },
  { route: "/.well-known/oauth-protected-resource", on: ["serve", "board"], statuses: open },
  { route: "/.well-known/oauth-protected-resource/mcp", on: ["serve", "board"], statuses: open },
  { route: "/.well-known/{*other}", path: "/.well-known/x", on: ["serve", "board"], statuses: Array(5).fill(404) },
  { route: "/mcp", method: "POST", on: ["serve"], statuses: closed },
  { route: "/mcp", method: "DELETE", on: ["serve"], statuses: [401, 401, 405, 403, 405] },
  { route: "/events", on: ["serve", "board"], statuses: closed },
  { route: "/events/{plugin}/{*id}", path: "/events/agent/none", on: ["serve"], statuses: [401, 401, 404, 403, 404] },
  { route: "/metrics", on: ["serve"], statuses: closed },
  ...["status", "report", "trust", "tasks", "timeline", "sessions"].map((name) => ({
    route: `/api/${name}`,
    on: ["board"],
    statuses: closed,
  })),
  // The console.
  ...["/", "/board", "/sessions/x", "/docs/ledger.md"].map((path) => ({
    path,
    on: ["serve", "board"],
    statuses: open,
  })),
  { route: "/api/ledger", on: ["serve"], statuses: closed },
  { route: "/api/ledger/{seq}", path: "/api/ledger/999", on: ["serve"], statuses: [401, 401, 404, 403, 404] },
  { route: "/api/integrity", on: ["serve"], statuses: closed },
  { route: "/api/integrity/verify", method: "POST", on: ["serve"], statuses: closed },
  { route: "/api/me", on: ["serve", "board"], statuses: closed },
  {
    route: "/api/call/{operation}",
    path: "/api/call/board.status",
    method: "POST",
    on: ["serve", "board"],
    statuses: closed,
  },
  { route: "/api/execute", method: "POST", body: { code: "1" }, on: ["serve"], statuses: closed },
  { route: "/api/providers", on: ["serve"], statuses: [401, 401, 403, 403, 200] },
  ...["/api/providers", "/api/providers/test", "/api/providers/remove"].map((route) => ({
    route,
    method: "POST",
    on: ["serve"],
    statuses: [401, 401, 403, 403, 400],
  })),
  { route: "/api/search", method: "POST", body: { code: "1" }, on: ["serve"], statuses: closed },
  { route: "/api/runs", on: ["serve"], statuses: [401, 401, 403, 403, 200] },
  { route: "/api/runs/{id}", path: "/api/runs/0123456789", on: ["serve"], statuses: [401, 401, 403, 403, 404] },
  {
    route: "/api/runs/{id}/replay",
    path: "/api/runs/0123456789/replay",
    method: "POST",
    on: ["serve"],
    statuses: [401, 401, 403, 403, 404],
  },
  ...["/api/catalog", "/api/plugins", "/api/upstreams"].map((route) => ({ route, on: ["serve"], statuses: closed })),
  { route: "/api/catalog/{name}", path: "/api/catalog/vars.get", on: ["serve"], statuses: closed },
  { route: "/api/upstreams", method: "POST", on: ["serve"], statuses: [401, 401, 403, 403, 400] },
  {
    route: "/api/upstreams/{name}/{action}",
    path: "/api/upstreams/none/disable",
    method: "POST",
    on: ["serve"],
    statuses: [401, 401, 403, 403, 400],
  },
  { path: "/api/execute", method: "POST", on: ["board"], statuses: [401, 401, 404, 403, 404] },
  ...[
    ["", 200],
    ["/count", 200],
    ["/history", 200],
    ["/rules", 200],
    ["/rules", 200, { patterns: ["shell.run"], expires: "1h" }],
    ["/rules/lift", 200, { patterns: ["shell.run"] }],
    ["/{id}", 404],
    ["/{id}/approve", 404, {}],
    ["/{id}/deny", 404, {}],
  ].map(([rest, status, body]) => ({
    route: `/api/approvals${rest}`,
    method: body && "POST",
    body,
    on: ["serve"],
    statuses: [401, 401, 403, 403, status],
  })),
  { path: "/no/such/route", on: ["serve", "board"], statuses: [401, 401, 404, 403, 404] },
];

/** Reads no more than the head, since some routes stream. */
async function statusOf(server, { route, path = route, method = "GET", body }, headers) {
  if (path === "/mcp" && method === "POST") {
    const wire = new HttpWire(server, { headers, query: "?project=shop" });
    return (await wire.post(wire.scriptMessage("tb.thought.session.list()"))).status;
  }
  const asked = request(new URL(`${path}?project=shop`, server.url), { agent: false, method, headers }).end(
    JSON.stringify(body),
  );
  const [response] = await once(asked, "response");
  response.destroy();
  return response.statusCode;
}

test("the table has every route that the source has", () => {
  const folder = join(root, "host/server/src");
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".rs"));
  const source = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  // A path that is not a plain literal, or is nested, is found as something that no row can match.
  const found = [...source.matchAll(/\.(route|route_service|nest|nest_service)\(\s*("([^"]*)"|[^,]*)/g)];
  const served = found.map(([call, how, , path]) => (how.startsWith("route") && path ? path : call));
  assert.deepEqual(new Set(served), new Set(routes.flatMap(({ route }) => route ?? [])));
});

test("every route answers each kind of caller as the table says", async (t) => {
  const home = new Home(t);
  configure(home, (await Issuer.start(home)).settings);
  const tokens = [
    await createToken(home, "gone", "--role", "operator"),
    await createToken(home, "reader", "--role", "reader"),
    await createToken(home, "other", "--role", "operator", "--project", "blog"),
    await createToken(home, "operator", "--role", "operator"),
  ];
  await home.run("token", "revoke", "gone");
  const servers = { serve: await home.serve(), board: await serveBoard(home) };
  const byCaller = (statuses) => Object.fromEntries(callers.map((caller, index) => [caller, statuses[index]]));
  for (const row of routes) {
    for (const name of row.on) {
      const statuses = [];
      for (const headers of [{}, ...tokens.map(bearer)]) statuses.push(await statusOf(servers[name], row, headers));
      assert.deepEqual(byCaller(statuses), byCaller(row.statuses), `${name}: ${row.route ?? row.path}`);
    }
  }
});

test("with tokens and no provider, /.well-known is still a plain 404", async (t) => {
  const home = new Home(t);
  await createToken(home, "ada");
  const server = await home.serve();
  for (const row of routes.filter(({ route }) => route?.startsWith("/.well-known"))) {
    assert.equal(await statusOf(server, row, {}), 404);
  }
});

test("board serve reads the token's project, within its allow-list", async (t) => {
  const home = new Home(t);
  await home.run("board", "--project", "shop", "note", "The shop's note");
  const server = await serveBoard(home, ["--project", "shop"]);
  const timeline = async (...terms) => {
    const headers = bearer(await createToken(home, "ada", "--replace", ...terms));
    const response = await fetch(new URL("timeline", server.url), { headers });
    return [response.status, (await response.text()).includes("shop's note")];
  };
  assert.deepEqual(await timeline("--project", "shop"), [200, true]);
  assert.deepEqual(await timeline("--project", "blog"), [200, false]);
  assert.deepEqual(await timeline("--allow", "board.status"), [403, false]);
});
