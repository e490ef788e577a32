// A stream lasts no longer than what let it in. The rule is the same on every route; this one is MCP's own.
import assert from "node:assert/strict";
import { eventually, Home } from "./support/home.js";
import { Issuer } from "./support/issuer.js";
import { bearer, configure, createToken, knock, wireWith } from "./support/tokens.js";
import { HttpWire, NEW, test } from "./support/wire.js";

/** Returns once the server has acknowledged the subscription. `rest` gives all that came after that. */
async function subscribe(server, headers) {
  const method = "subscriptions/listen";
  const message = new HttpWire(server, { version: NEW }).message(method, { notifications: { toolsListChanged: true } });
  const response = await fetch(server.url, {
    method: "POST",
    body: JSON.stringify(message),
    headers: {
      ...{ accept: "application/json, text/event-stream", "content-type": "application/json" },
      ...{ "mcp-protocol-version": NEW, "mcp-method": method, ...headers },
    },
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  assert.match((await reader.read()).value, /acknowledged/);
  const stream = { text: "", ended: false };
  stream.rest = (async () => {
    for (let part; !(part = await reader.read()).done;) stream.text += part.value;
    stream.ended = true;
    return stream.text;
  })();
  // The test's end kills the server under those that are still open.
  stream.rest.catch(() => {});
  return stream;
}

test("a stream ends when the first token is made, or its own is revoked, and carries nothing from after that", async (t) => {
  const home = new Home(t);
  const server = await home.serve(["--surface", "flat"]);
  const tokenless = await subscribe(server, {});
  const [ada, bob] = [await createToken(home, "ada"), await createToken(home, "bob")];
  await tokenless.rest;

  const [revoked, live] = [await subscribe(server, bearer(ada)), await subscribe(server, bearer(bob))];
  await home.run("token", "revoke", "ada");
  await home.run("plugin", "disable", "vars");
  assert.doesNotMatch(await revoked.rest, /list_changed/);
  await eventually("the other stream tells of the change", () => live.text.includes("list_changed"));
  assert.equal(live.ended, false);
});

test("a stream ends when its JWT expires, and counts as a request under way until then", async (t) => {
  const home = new Home(t);
  const issuer = await Issuer.start(home);
  configure(home, `${issuer.settings}[server]\nconcurrent-requests = 1`);
  const server = await home.serve(["--surface", "flat"]);
  const status = async (sub) => (await knock(wireWith(server, issuer.mint({ sub })))).status;
  await subscribe(server, bearer(issuer.mint({ sub: "bob" })));
  assert.deepEqual([await status("bob"), await status("ada")], [429, 200]);

  const exp = Math.ceil(Date.now() / 1000) + 3;
  await (
    await subscribe(server, bearer(issuer.mint({ sub: "ada", exp })))
  ).rest;
  assert.ok(Date.now() >= exp * 1000);
  assert.equal(await status("ada"), 200);
});
