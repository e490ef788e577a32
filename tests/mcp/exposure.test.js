// What a server on a network needs: TLS, allowed hosts and origins, and each caller's share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { eventually, Home } from "./support/home.js";
import { binary } from "./support/paths.js";
import { startRun } from "./support/runs.js";
import { bearer, configure, createToken, knock, wireWith } from "./support/tokens.js";
import { http, HttpWire, test } from "./support/wire.js";

/** Writes NAME.pem and NAME.key, and gives the certificate. */
function selfSign(home, name) {
  const request = `req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}`;
  const rest = `-addext subjectAltName=IP:127.0.0.1 -keyout ${name}.key -out ${name}.pem`;
  execFileSync("openssl", `${request} ${rest}`.split(" "), { cwd: home.folder, stdio: "pipe" });
  return readFileSync(join(home.folder, `${name}.pem`));
}

async function statusOverTls(server, path, options) {
  const [response] = await once(get(new URL(path, server.url), { agent: false, ...options }), "response");
  return response.resume().statusCode;
}

/** A connection that sends `start`, and then nothing. */
async function stall(home, server, start) {
  const socket = connect(server.url.port, "127.0.0.1").on("error", () => {});
  home.atEnd(() => socket.destroy());
  const closed = new Promise((resolve) => socket.resume().on("close", resolve));
  await once(socket, "connect");
  socket.write(start);
  return { socket, closed };
}

const slowHead = "GET /health HTTP/1.1\r\nHost: local";

test("HTTPS is served past stalled handshakes, and a renewed certificate needs no restart", async (t) => {
  const home = new Home(t);
  const [ca, token] = [selfSign(home, "server"), await createToken(home, "ada")];
  const server = await home.serve(["--tls-cert", "server.pem", "--tls-key", "server.key"]);
  assert.equal(server.url.protocol, "https:");
  const { socket } = await stall(home, server, Buffer.from([0x16, 3, 1]));
  assert.equal(await statusOverTls(server, "/health", { ca }), 200);
  assert.equal(socket.closed, false);
  assert.equal(await statusOverTls(server, "/mcp", { ca }), 401);
  assert.equal(
    await statusOverTls(server, "/mcp", { ca, headers: { ...bearer(token), origin: server.url.origin } }),
    405,
  );
  await assert.rejects(http({ url: `http://${server.url.host}` }, "/health"));

  writeFileSync(join(home.folder, "server.pem"), "half-written");
  assert.equal(await statusOverTls(server, "/health", { ca }), 200);
  assert.equal(await statusOverTls(server, "/health", { ca: selfSign(home, "server") }), 200);
});

test("a setting that cannot work stops the server at its start, and says why", async (t) => {
  const home = new Home(t);
  ["one", "two"].forEach((name) => selfSign(home, name));
  for (const [settings, stderr] of [
    [`[server]\ntls-cert = "../one.pem"`, /needs both/],
    [`[server]\ntls-cert = "../one.pem"\ntls-key = "../two.key"`, /cannot use .*two.key as the key/],
    [`[server]\ntls-cert = "../one.key"\ntls-key = "../one.pem"`, /holds no PEM certificate/],
    [`[server]\ntls-cert = "../one.pem"\ntls-key = "gone.key"`, /cannot read .*gone.key/],
    [`[server]\nallowed-hosts = ["https://moot.example"]`, /is not a host/],
    [`[server]\nallowed-hosts = ["*"]`, /without tokens/],
    [`[server]\nallowed-origins = ["*"]`, /is not an origin/],
    [`[server]\npublic-url = "moot.example"`, /is not a URL/],
    [`[server]\nrequests-per-minute = 0`, /requests-per-minute/],
    [`[server]\nidle-timeout = "soon"`, /idle-timeout/],
    [`[server]\nalowed-hosts = []`, /alowed-hosts/],
    [`[oidc]\naudience = "witmoot"`, /needs an `issuer`/],
    [`[oidc]\nissuer = "http://127.0.0.1:1"`, /needs an `audience`/],
    [`[oidc]\nissuer = "http://login.invalid"\naudience = "witmoot"`, /must start with https/],
  ]) {
    configure(home, settings);
    await assert.rejects(home.run("serve", "--listen", "127.0.0.1:0"), { stderr }, settings);
  }
});

test("a client that stalls in a request is cut off", async (t) => {
  const home = new Home(t);
  home.env.WITMOOT_SERVER_IDLE_TIMEOUT = "200ms";
  const server = await home.serve();
  for (const start of ["", slowHead, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"]) {
    await (
      await stall(home, server, start)
    ).closed;
  }
});

test("connections that have shown no token cannot use up the server's files", async (t) => {
  const home = new Home(t);
  const token = await createToken(home, "ada");
  const script = `ulimit -n 128 && exec "$0" serve --listen 127.0.0.1:0`;
  const server = home.spawn(["-c", script, binary], { program: "sh", stdio: ["ignore", "inherit", "pipe"] });
  let said = "";
  server.stderr.on("data", (text) => (said += text));
  await eventually("it listens", () => said.includes("/mcp"));
  server.url = new URL(/http:\S+/.exec(said)[0]);

  const wire = wireWith(server, token);
  const run = await startRun(home, wire, "await new Promise((resolve) => setTimeout(resolve, 25_000))");
  const stalled = [];
  while (stalled.length < 150) stalled.push(await stall(home, server, slowHead));
  await stalled[0].closed;
  assert.equal((await wire.think()).number, 2);
  assert.deepEqual([stalled.at(-1).socket.closed, run.ended], [false, false]);
});

test("allowed hosts and origins are settings, and an allowed page may read the answers", async (t) => {
  const home = new Home(t);
  const token = await createToken(home, "ada");
  configure(home, `[server]\nallowed-origins = ["https://App.example/"]`);
  home.env.WITMOOT_SERVER_ALLOWED_HOSTS = "moot.example, inner:8080";
  const wire = wireWith(await home.serve(["--allowed-host", "flag.example"]), token);
  for (const [headers, status] of [
    [{ host: "MOOT.example:8443" }, 200],
    [{ host: "flag.example" }, 200],
    [{ host: "inner:8080" }, 200],
    [{ host: "inner:8081" }, 403],
    [{ host: "a.moot.example" }, 403],
    [{ host: "192.0.2.7" }, 403],
    [{ host: "moot.example", origin: "https://moot.example" }, 200],
    [{ host: "moot.example", origin: "https://flag.example" }, 403],
    [{ origin: "https://app.example" }, 200],
    [{ origin: "http://app.example" }, 403],
    [{ origin: "https://app.example.other.example" }, 403],
  ]) {
    assert.equal((await knock(wire, { headers })).status, status, JSON.stringify(headers));
  }

  const asking = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
  const preflight = (origin) => http(wire.server, "/mcp", { method: "OPTIONS", headers: { origin, ...asking } });
  const { status, headers } = await preflight("https://app.example");
  const allowed = ["origin", "methods", "headers"].map((what) => headers[`access-control-allow-${what}`]);
  assert.deepEqual([status, ...allowed], [204, "https://app.example", "POST", "authorization"]);
  assert.equal((await preflight("https://other.example")).headers["access-control-allow-origin"], undefined);
  const refusal = await knock(new HttpWire(wire.server, { headers: { origin: "https://app.example" } }));
  assert.deepEqual([refusal.status, refusal.headers["access-control-allow-origin"]], [401, "https://app.example"]);
  assert.match(refusal.headers["access-control-expose-headers"], /www-authenticate/);
});

test("a caller over its rate is told when to come back, and others go on", async (t) => {
  const home = new Home(t);
  configure(home, "[server]\nrequests-per-minute = 2");
  const [token, other] = [await createToken(home, "ada"), await createToken(home, "bob")];
  const server = await home.serve();
  const as = (name) => knock(wireWith(server, token, { headers: { "x-witmoot-agent": name } }));
  const answers = await Promise.all(["a", "b", "c"].map(as));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 200, 429]);
  const { headers, reason } = answers.find(({ status }) => status === 429);
  assert.ok(headers["retry-after"] >= 1 && headers["retry-after"] <= 30);
  assert.match(reason, /2 requests a minute/);
  assert.equal((await knock(wireWith(server, other))).status, 200);
});

test("a caller who waits for as long as it is told is let in again", async (t) => {
  const home = new Home(t);
  configure(home, "[server]\nrequests-per-minute = 60");
  const wire = new HttpWire(await home.serve());
  let refusal;
  await eventually("it is refused", async () => (refusal = await knock(wire)).status === 429);
  await new Promise((resolve) => setTimeout(resolve, refusal.headers["retry-after"] * 1000));
  assert.equal((await knock(wire)).status, 200);
});

test("a caller with too many requests under way is refused at once, until one ends", async (t) => {
  const home = new Home(t, { time: "10m" });
  configure(home, "[server]\nconcurrent-requests = 1");
  const server = await home.serve();
  const [ada, bob] = [
    wireWith(server, await createToken(home, "ada")),
    wireWith(server, await createToken(home, "bob")),
  ];
  const leaving = new AbortController();
  await startRun(home, ada, "await new Promise((resolve) => setTimeout(resolve, 500_000))", { signal: leaving.signal });
  const { status, headers } = await knock(ada);
  assert.deepEqual([status, headers["retry-after"], (await knock(bob)).status], [429, "1", 200]);
  leaving.abort();
  await eventually("there is room again", async () => (await knock(ada)).status === 200);
});

test("256 clients at once are not refused, without tokens or on one", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const crowd = async (headers) => {
    const answers = await Promise.all(Array.from({ length: 256 }, () => knock(new HttpWire(server, { headers }))));
    return [...new Set(answers.map(({ status }) => status))];
  };
  assert.deepEqual(await crowd({}), [200]);
  assert.deepEqual(await crowd(bearer(await createToken(home, "team"))), [200]);
});
