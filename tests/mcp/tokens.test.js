// A token's life: it is made, borne, and revoked or outlived.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { eventually, Home } from "./support/home.js";
import { startRun } from "./support/runs.js";
import { bearer, createToken, knock, wireWith } from "./support/tokens.js";
import { http, HttpWire, NEW, replyOf, test } from "./support/wire.js";

const listed = async (home) => JSON.parse(await home.run("token", "list", "--json"));
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test("a token is printed once, and is in no file", async (t) => {
  const home = new Home(t);
  const terms = "--role reviewer --project shop --allow thought.* --allow hub.* --expires 30d".split(" ");
  const output = await home.run("token", "create", "ada", ...terms);
  assert.match(output, /^wmt_[0-9a-f]{64}\n$/);
  await wireWith(await home.serve(), output.trim()).think();

  const [{ createdAt, expiresAt, ...token }] = await listed(home);
  assert.deepEqual(token, {
    ...{ name: "ada", state: "live", role: "reviewer", project: "shop", sandbox: "strict" },
    ...{ allow: ["thought.*", "hub.*"], revokedAt: null },
  });
  assert.equal(Math.round((Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000), 30);
  assert.match(await home.run("token", "list"), /ada +live +reviewer +shop +strict/);

  const files = filesIn(home.env.WITMOOT_HOME);
  assert.ok(files.some((file) => readFileSync(file).includes("Created the token ada")));
  assert.ok(files.every((file) => !readFileSync(file).includes(output.trim().slice(4))));
});

test("odd terms are refused, and leave the server open", async (t) => {
  const home = new Home(t);
  for (const [args, stderr] of [
    [["create", "oidc:ada"], /name takes up to 64/],
    [["create", ""], /name takes up to 64/],
    [["create", "ada", "--role", "king"], /reader/],
    [["create", "ada", "--project", "../x"], /cannot name a project/],
    [["create", "ada", "--project", "_shared-1"], /reserved/],
    [["create", "ada", "--allow", ""], /not a pattern/],
    [["create", "ada", "--allow", "thought.* hub.*"], /not a pattern/],
    [["create", "ada", "--expires", "0s"], /more than no time/],
    [["create", "ada", "--expires", "9999999y"], /at most 100 years/],
    [["revoke", "nobody"], /witmoot token list/],
  ]) {
    await assert.rejects(home.run("token", ...args), { stderr });
  }
  assert.equal((await knock(new HttpWire(await home.serve()))).status, 200);
});

test("tokens take effect at once on running servers, and revoking the last does not open them", async (t) => {
  const home = new Home(t);
  const servers = [await home.serve(), await home.serve()];
  const statuses = (headers) =>
    Promise.all(servers.map(async (server) => (await knock(new HttpWire(server, { headers }))).status));
  assert.deepEqual(await statuses({}), [200, 200]);

  const first = await createToken(home, "ada");
  assert.deepEqual(await statuses({}), [401, 401]);
  assert.deepEqual(await statuses(bearer(first)), [200, 200]);
  assert.deepEqual(await statuses({ authorization: `bearer  ${first}` }), [200, 200]);
  for (const authorization of [first, `Basic ${first}`, "Bearer", `Bearer ${first}0`, "Bearer é", "Bearer a.b.c"]) {
    assert.deepEqual(await statuses({ authorization }), [401, 401], authorization);
  }

  await assert.rejects(createToken(home, "ada"), { stderr: /--replace/ });
  const second = await createToken(home, "ada", "--replace");
  assert.deepEqual([await statuses(bearer(first)), await statuses(bearer(second))].flat(), [401, 401, 200, 200]);

  await home.run("token", "revoke", "ada");
  assert.match(await home.run("token", "revoke", "ada"), /already/);
  servers.push(await home.serve());
  assert.deepEqual(await statuses(bearer(second)), [401, 401, 401]);
  assert.deepEqual(await statuses({}), [401, 401, 401]);
  const refusal = await knock(wireWith(servers[0], second));
  assert.match(refusal.reason, /revoked/);
  assert.equal(refusal.headers["www-authenticate"], `Bearer realm="witmoot", error="invalid_token"`);
  await home.run("verify", "--system");
  assert.equal(JSON.stringify(await home.timeline("--system")).match(/token\.(create|revoke)/g).length, 3);
});

test("a token expires, and frees its name", async (t) => {
  const home = new Home(t);
  const wire = wireWith(await home.serve(), await createToken(home, "ada", "--expires", "1s"));
  await eventually("it has expired", async () => /expired/.test((await knock(wire)).reason));
  assert.equal((await listed(home))[0].state, "expired");
  await createToken(home, "ada");
});

test("revoking a token stops its run", async (t) => {
  const home = new Home(t, { runs: 1, time: "10m" });
  const server = await home.serve();
  const [ada, bob] = [
    wireWith(server, await createToken(home, "ada")),
    wireWith(server, await createToken(home, "bob")),
  ];
  const run = await startRun(home, ada, "await new Promise((resolve) => setTimeout(resolve, 500_000))");
  await home.run("token", "revoke", "ada");
  assert.match((await run.response).error_description, /revoked/);
  assert.equal(await bob.evaluate("1"), 1);
});

test("a system store that cannot be read lets nobody in", async (t) => {
  for (const damage of ["not a database ".repeat(500), ""]) {
    const [home, other] = [new Home(t), new Home(t)];
    await createToken(home, "ada");
    const store = filesIn(join(home.env.WITMOOT_HOME, "system")).find((file) => /\.(db|sqlite3?)$/.test(file));
    writeFileSync(store, damage);
    await assert.rejects(home.run("serve", "--listen", "127.0.0.1:0"), { stderr: /home\/system.*witmoot restore/ });
    if (!damage) continue;

    const server = await other.serve();
    await createToken(other, "ada");
    writeFileSync(store.replace(home.folder, other.folder), damage);
    const { status, headers, body } = await knock(new HttpWire(server));
    assert.deepEqual([status, headers["retry-after"], body.includes(other.folder)], [503, "1", false]);
  }
});

test("listening beyond loopback needs a token, which WITMOOT_OPERATOR_TOKEN can supply", async (t) => {
  const home = new Home(t);
  const start = async (token) => {
    home.env.WITMOOT_OPERATOR_TOKEN = token;
    const server = await home.serve([], "0.0.0.0:0");
    server.url.hostname = "127.0.0.1";
    return server;
  };
  const refused = (stderr) => assert.rejects(home.run("serve", "--listen", "0.0.0.0:0"), { stderr });
  await refused(/witmoot token create NAME.*WITMOOT_OPERATOR_TOKEN/);
  home.env.WITMOOT_OPERATOR_TOKEN = "short";
  await refused(/WITMOOT_OPERATOR_TOKEN: it must be at least 16/);

  const [first, second] = ["first-secret-of-the-operator", "second-secret-of-the-operator"];
  const server = await start(first);
  const status = async (token, headers) => (await knock(wireWith(server, token, { headers }))).status;
  assert.equal((await knock(new HttpWire(server))).status, 401);
  await wireWith(server, first).think();
  assert.deepEqual((await home.timeline()).at(-1).caller, { identity: "operator", authenticated: true });
  // Only the header says so: the connection is to loopback.
  assert.deepEqual(
    [await status(first, { host: "192.0.2.7" }), await status(first, { host: "a.example" })],
    [200, 403],
  );

  await start(first);
  await start(second);
  await start(first);
  assert.deepEqual([await status(first), await status(second)], [401, 200]);
  const states = (await listed(home)).map(({ role, state }) => `${role} ${state}`);
  assert.deepEqual(states, ["operator revoked", "operator live"]);
  assert.equal((await http(await start(""), "/health")).status, 200);
});

for (const [name, library] of Object.entries({
  "@modelcontextprotocol/sdk": { Client, StreamableHTTPClientTransport },
  "@modelcontextprotocol/client": { ...v2, options: { versionNegotiation: { mode: { pin: NEW } } } },
})) {
  test(`${name} works with a token, under the token's name`, async (t) => {
    const home = new Home(t);
    const [token, server] = [await createToken(home, "ada"), await home.serve(["--as", "server"])];
    const connect = async (headers) => {
      const client = new library.Client({ name: "official-client", version: "1" }, library.options);
      home.atEnd(() => client.close());
      await client.connect(new library.StreamableHTTPClientTransport(server.url, { requestInit: { headers } }));
      return client;
    };
    await assert.rejects(connect({}));
    const client = await connect({ ...bearer(token), "X-Witmoot-Agent": "bob" });
    const code = `tb.thought.forward({ content: "Mine" })`;
    assert.equal(replyOf(await client.callTool({ name: "witmoot_execute", arguments: { code } })).result.author, "ada");
    assert.deepEqual((await home.timeline()).at(-1).caller, { identity: "ada", authenticated: true });
  });
}
