// JWTs from an OpenID provider.
import assert from "node:assert/strict";
import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { eventually, Home } from "./support/home.js";
import { ALGORITHMS, Issuer, newKey, sharedKey } from "./support/issuer.js";
import { configure, createToken, knock, outcomeOf, wireWith } from "./support/tokens.js";
import { http, HttpWire, replyOf, test } from "./support/wire.js";

async function start(t, moreSettings = "") {
  const home = new Home(t);
  const issuer = await Issuer.start(home);
  configure(home, issuer.settings + moreSettings);
  const server = await home.serve();
  const wire = (claims, options) => wireWith(server, issuer.mint(claims), options);
  const status = async (claims, key) => (await knock(wireWith(server, issuer.mint(claims, key)))).status;
  return { home, issuer, server, wire, status };
}

const write = `tb.thought.forward({ content: "A thought" })`;

test("the official client finds the provider from the challenge, and gets in with its token", async (t) => {
  const { home, issuer, server } = await start(t, `scopes = ["witmoot"]`);
  const client = new Client({ name: "official-client", version: "1" });
  home.atEnd(() => client.close());
  const authProvider = new ClientCredentialsProvider({
    clientId: "robot",
    clientSecret: "made-up",
    expectedIssuer: issuer.url,
  });
  await client.connect(new StreamableHTTPClientTransport(server.url, { authProvider }));
  const { result } = replyOf(await client.callTool({ name: "witmoot_execute", arguments: { code: write } }));
  assert.equal(result.author, "oidc:robot");
  assert.deepEqual(
    issuer.grants.map(({ resource }) => resource),
    [server.url.href],
  );
});

test("the metadata is public, and names the URL that clients use", async (t) => {
  const { issuer, server } = await start(t, `scopes = ["a", "b"]\n[server]\npublic-url = "https://moot.example"`);
  const path = "/.well-known/oauth-protected-resource/mcp";
  const { status, headers } = await knock(new HttpWire(server, { headers: { host: "moot.example" } }));
  assert.equal(status, 401);
  assert.equal(
    headers["www-authenticate"],
    `Bearer realm="witmoot", resource_metadata="https://moot.example${path}", scope="a b"`,
  );
  const { resource, authorization_servers } = JSON.parse((await http(server, path)).body);
  assert.deepEqual([resource, authorization_servers], ["https://moot.example/mcp", [issuer.url]]);
});

test("a JWT passes only if the provider signed it with a public-key algorithm, for this audience and for now", async (t) => {
  const { issuer, server, status } = await start(t);
  const good = ALGORITHMS.map((alg) => newKey(alg, alg));
  const [shared, forEncryption, stunted] = [sharedKey("shared", "secret"), newKey("enc"), newKey("short", "EdDSA")];
  [forEncryption.jwk.use, stunted.jwk.x] = ["enc", "AAAA"];
  issuer.keys = [...good, shared, forEncryption, stunted, { jwk: { kty: "unheard-of" } }];
  for (const key of good) assert.equal(await status({}, key), 200, key.alg);
  assert.equal(await status({ aud: ["other", "witmoot-test"] }), 200);
  assert.equal(await status({}, { ...good[2], kid: undefined }), 200);

  const unsigned = { alg: "none", sign: () => Buffer.alloc(0) };
  const publicKeyAsSecret = sharedKey("RS256", JSON.stringify(good[0].jwk));
  for (const key of [unsigned, shared, publicKeyAsSecret, forEncryption, stunted, newKey("ES256"), newKey("other")]) {
    assert.equal(await status({}, key), 401, `${key.alg} ${key.kid}`);
  }
  const now = Math.floor(Date.now() / 1000);
  for (const [claims, reason] of [
    [{ exp: now - 1 }, /expired/],
    [{ exp: undefined }, /`exp`/],
    [{ nbf: now + 3600 }, /not valid yet/],
    [{ aud: "other" }, /audience/],
    [{ aud: undefined }, /`aud`/],
    [{ iss: `${issuer.url}2` }, /not issued by/],
    [{ iss: undefined }, /`iss`/],
    [{ sub: "" }, /`sub`/],
  ]) {
    const refusal = await knock(wireWith(server, issuer.mint(claims)));
    assert.equal(refusal.status, 401);
    assert.match(refusal.reason, reason);
  }
});

test("claims give the role, projects, operations and sandbox, and odd ones give nothing", async (t) => {
  const { home, wire, status } = await start(t);
  assert.equal(await outcomeOf(wire(), write), "allowed");
  assert.equal(await outcomeOf(wire({ witmoot_role: "reader" }), write), "denied");
  assert.equal(await outcomeOf(wire({ witmoot_allow: ["hub.*"] }), write), "denied");
  assert.equal(await outcomeOf(wire({ witmoot_allow: [] }), write), "denied");
  assert.equal(await outcomeOf(wire({ witmoot_allow: "hub.* thought.*" }), write), "allowed");
  const look = async (claims) => (await wire(claims).execute(`tb.files.list({ path: "/host" })`)).error;
  assert.match(await look({}), /level `strict`/);
  assert.match(await look({ witmoot_sandbox: "relaxed" }), /level `relaxed`/);

  const inShop = async (claims) => (await knock(wire(claims, { query: "?project=shop" }))).status;
  const projects = [undefined, [], ["blog"], ["blog", "shop"], "*"];
  assert.deepEqual(
    await Promise.all(projects.map((it) => inShop({ witmoot_projects: it }))),
    [403, 403, 403, 200, 200],
  );
  await wire({ witmoot_projects: "blog" }).think();
  assert.equal((await home.timeline("--project", "blog")).length, 1);

  for (const claims of [
    { witmoot_role: "raeder" },
    { witmoot_allow: { thought: true } },
    { witmoot_projects: [1] },
    { witmoot_sandbox: "none" },
    { sub: "two\nlines" },
  ]) {
    assert.equal(await status(claims), 403, JSON.stringify(claims));
  }
});

test("the provider's groups are roles only by the operator's table", async (t) => {
  const table = `roles = { "Web Team" = "agent", guests = "reader" }`;
  const { wire, status } = await start(t, `identity-claim = "email"\nrole-claim = "realm_access.roles"\n${table}`);
  const member = (...roles) => ({ email: "ada@example.com", email_verified: true, realm_access: { roles } });
  assert.equal((await wire(member("guests", "Web Team")).think()).author, "oidc:ada@example.com");
  assert.equal(await outcomeOf(wire(member("guests", "operator")), write), "denied");
  assert.equal(await status(member("operator")), 403);
  assert.equal(await status({ ...member(), realm_access: undefined }), 403);
  assert.equal(await status({ ...member("guests"), email_verified: false }), 403);
});

test("a subject is not the token of the same name", async (t) => {
  const { home, server, wire } = await start(t);
  const stored = wireWith(server, await createToken(home, "ada"));
  await stored.evaluate(`tb.vars.set("mine", 1)`);
  assert.doesNotMatch(JSON.stringify(await wire({ sub: "ada" }).evaluate("tb.vars.list()")), /mine/);
  assert.match(JSON.stringify(await stored.evaluate("tb.vars.list()")), /mine/);
});

test("keys are kept, a new one is fetched at once, and unknown ones do not flood the provider", async (t) => {
  const { issuer, status } = await start(t);
  assert.deepEqual(await Promise.all([status(), status(), status()]), [200, 200, 200]);
  assert.equal(issuer.keyFetches, 1);
  const [old] = issuer.keys;
  issuer.keys = [newKey("second")];
  assert.deepEqual([await status(), await status({}, old)], [200, 401]);
  const strangers = Array.from({ length: 20 }, (_, number) => status({}, newKey(`unknown-${number}`)));
  assert.deepEqual(new Set(await Promise.all(strangers)), new Set([401]));
  // One more, if this machine is so slow that the pause ran out.
  assert.ok(issuer.keyFetches <= 3, `${issuer.keyFetches} fetches`);
});

test("a provider's outage is a 503 until it ends, and known keys outlast it but not their withdrawal", async (t) => {
  const { issuer, status } = await start(t, `key-lifetime = "1ms"`);
  issuer.isDown = true;
  assert.equal(await status(), 503);
  issuer.isDown = false;
  await eventually("the provider is asked again", async () => (await status()) === 200);
  issuer.isDown = true;
  assert.equal(await status(), 200);
  const [old] = issuer.keys;
  Object.assign(issuer, { isDown: false, keys: [newKey("second")] });
  await eventually("the old key is dropped", async () => (await status({}, old)) === 401);
});

test("a provider that calls itself something else is not believed", async (t) => {
  const { issuer, status } = await start(t);
  issuer.discovery = { issuer: `${issuer.url}/other` };
  assert.deepEqual([await status(), issuer.keyFetches], [503, 0]);
});
