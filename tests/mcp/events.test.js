import assert from "node:assert/strict";
import { join } from "node:path";
import { eventually, Home } from "./support/home.js";
import { bearer, EventStream, scrape } from "./support/observers.js";
import { Postgres } from "./support/postgres.js";
import { connect, http, HttpWire, test } from "./support/wire.js";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const thinking = (count) => `for (let i = 0; i < ${count}; i++) await tb.thought.forward({ content: "Thought " + i })`;

test("events are the ledger's new entries, whichever process wrote them", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "http" });
  const early = await EventStream.open(wire.server);
  await wire.think();
  const late = await EventStream.open(wire.server);
  await home.run("call", "thought.forward", '{"content":"From a command,\\nin two lines"}');
  assert.deepEqual(await early.upTo(2), [1, 2]);
  assert.deepEqual(early.entries, await home.timeline());
  assert.deepEqual(await late.upTo(2), [2]);
  assert.equal(late.blocks[0].id, "1");
});

test("a stream that is cut and resumed amid writes has no gap and no duplicate", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "http" });
  const other = await home.serve();
  const written = Promise.all([wire.evaluate(thinking(150)), home.run("exec", "-e", thinking(150))]);
  const seen = [];
  for (let turn = 0; seen.length < 300; turn++) {
    const headers = seen.length > 0 ? { "last-event-id": String(seen.at(-1)) } : {};
    const stream = await EventStream.open(turn % 2 ? other : wire.server, "?after=0", headers);
    seen.push(...(await stream.upTo(Math.min(seen.length + 40, 300))).slice(0, 70));
    stream.close();
  }
  await written;
  assert.deepEqual(seen, numbers(1, 300));
});

test("on PostgreSQL, events come from another host, and resume after an outage that the metrics show", async (t) => {
  const [here, there] = [new Home(t), new Home(t)];
  const postgres = await Postgres.start();
  t.after(() => postgres.close());
  here.env.WITMOOT_STORE = there.env.WITMOOT_STORE = postgres.url;
  const [server, writer] = [await here.serve(), await connect(there, { transport: "http" })];
  const stream = await EventStream.open(server);
  await writer.think();
  await stream.upTo(1);
  const before = await scrape(server);
  assert.equal(before.get("witmoot_store_failures_total"), 0);
  assert.ok(["busy", "idle"].some((state) => before.get(`witmoot_database_connections{state="${state}"}`) > 0));

  await postgres.crash();
  assert.equal((await http(server, "/events")).status, 503);
  await postgres.resume();
  await eventually("the other host writes again", async () => {
    const { status, body } = await writer.post(writer.scriptMessage(thinking(1)));
    return status === 200 && !JSON.parse(body).result.isError;
  });
  await eventually("this host serves again", async () => (await http(server, "/metrics")).status === 200);
  assert.deepEqual(await stream.upTo(2), [1, 2]);
  assert.deepEqual(await (await EventStream.open(server, "", { "last-event-id": "1" })).upTo(2), [2]);
  assert.ok((await scrape(server)).get("witmoot_store_failures_total") > 0);
});

test("a reader that stalls holds up nobody, and misses nothing", async (t) => {
  const wire = await connect(new Home(t), { transport: "http" });
  const [slow, quick] = [await EventStream.open(wire.server), await EventStream.open(wire.server)];
  slow.response.pause();
  await wire.evaluate(thinking(300));
  assert.deepEqual(await quick.upTo(300), numbers(1, 300));
  slow.response.resume();
  assert.deepEqual(await slow.upTo(300), numbers(1, 300));
});

test("a stream says when the ledger no longer passes through its place", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "http" });
  await wire.think();
  await home.run("backup", join(home.folder, "backup.db"));
  const stream = await EventStream.open(wire.server);
  await wire.think();
  await stream.upTo(2);
  // The restore is entry 2 too, so only its hash gives it away.
  await home.run("restore", join(home.folder, "backup.db"));
  await eventually("the stream is reset", () => stream.blocks.some(({ event }) => event === "reset"));
  await wire.think();
  await stream.upTo(3);
  assert.deepEqual(stream.entries.at(-1), (await home.timeline()).at(-1));

  const ahead = await EventStream.open(wire.server, "?after=18446744073709551615");
  await ahead.upTo(3);
  assert.deepEqual(ahead.blocks.at(-1), { event: "reset", id: "3", data: '{"seq":3}' });
});

test("redacted text is not streamed", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "http" });
  await wire.evaluate(`tb.thought.session.start({ title: "Swordfish" })`);
  const live = await EventStream.open(wire.server, "?after=0");
  await live.upTo(1);
  assert.match(live.entries[0].summary, /Swordfish/);
  await home.run("redact", "1");
  const later = await EventStream.open(wire.server, "?after=0");
  await later.upTo(2);
  assert.doesNotMatch(JSON.stringify(later.blocks), /Swordfish/);
});

test("events keep to a token's project and allow-list, and end with the token", async (t) => {
  const home = new Home(t);
  const token = async (...args) => bearer(await home.run("token", "create", ...args));
  const [writer, narrow] = [await token("writer"), await token("narrow", "--project", "shop", "--allow", "thought.*")];
  const server = await home.serve();
  const [shop, bank] = ["shop", "bank"].map(
    (name) => new HttpWire(server, { headers: writer, query: `?project=${name}` }),
  );
  const stream = await EventStream.open(server, "", narrow);
  assert.equal((await http(server, "/events?project=bank", { headers: narrow })).status, 403);

  await bank.evaluate(thinking(5));
  await shop.think();
  await shop.evaluate(`tb.notebook.document.create({ title: "Hidden" })`);
  await shop.evaluate(`tb.batch([
    { op: "thought.forward", args: { content: "Mixed" } },
    { op: "notebook.document.create", args: { title: "Hidden" } },
  ])`);
  assert.deepEqual(await stream.upTo(3), [1, 3]);
  assert.deepEqual(stream.entries[0], (await home.timeline("--project", "shop"))[0]);
  assert.equal(stream.entries[1].partial, true);
  assert.doesNotMatch(JSON.stringify(stream.blocks), /Hidden|notebook/);

  await home.run("token", "revoke", "narrow");
  await shop.think();
  await eventually("the stream ends", () => stream.ended);
  assert.equal(stream.entries.length, 2);
});

test("a bad place or parameter is refused", async (t) => {
  const server = await new Home(t).serve();
  for (const [path, headers, reason] of [
    ["/events?after=-1", {}, /`after` must be the number/],
    ["/events", { "last-event-id": "abc" }, /Last-Event-ID must be the number/],
    ["/events?since=1", {}, /takes only/],
    ["/events?project=_system", {}, /reserved/],
  ]) {
    const { status, body } = await http(server, path, { headers });
    assert.equal(status, 400, path);
    assert.match(body, reason);
  }
});

test("streams are bounded in number, beat while idle, and end when the server stops", async (t) => {
  const server = await new Home(t).serve();
  const streams = [];
  while (streams.length < 256) streams.push(await EventStream.open(server));
  assert.equal((await http(server, "/events")).status, 503);
  streams.splice(1).forEach((stream) => stream.close());
  await eventually("their room is free", async () => (await scrape(server)).get("witmoot_event_streams") === 1);
  streams.push(await EventStream.open(server));
  await eventually("a heartbeat comes", () => streams[0].blocks.some((block) => "" in block));
  server.kill("SIGTERM");
  assert.equal(await server.exited, 0);
  await eventually("the streams end", () => streams.every(({ ended }) => ended));
  assert.ok(streams.every(({ response }) => response.complete));
});
