// Several hosts on one database, as a team runs them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Home, eventually } from "./support/home.js";
import { Postgres } from "./support/postgres.js";

const names = ["ada", "ben", "cy", "di"];

/** Sends each of its requests to the next host that is up, as a load balancer with no sticky sessions does. */
async function connect(name, token, hosts) {
  let turn = 0;
  const transport = new StreamableHTTPClientTransport(hosts[0].url, {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    fetch: (_, request) => fetch(hosts[turn++ % hosts.length].url, request),
  });
  const client = new Client({ name, version: "1" });
  await client.connect(transport);
  return client;
}

async function execute(client, code) {
  const { content } = await client.callTool({ name: "witmoot_execute", arguments: { code } }, undefined, {
    timeout: 120_000,
  });
  const reply = JSON.parse(content[0].text);
  if (reply.error) throw new Error(reply.error);
  return reply.result;
}

test("two hosts lose nothing while one is killed and the database restarts", { timeout: 400_000 }, async (t) => {
  const homes = [new Home(t), new Home(t)];
  const postgres = await Postgres.start();
  t.after(() => postgres.close());
  for (const home of homes) home.env.WITMOOT_STORE = `${postgres.url}?socket_timeout=60&connect_timeout=60`;
  const hosts = await Promise.all(homes.map((home) => home.serve()));
  const clients = [];
  for (const [index, name] of names.entries()) {
    clients.push(await connect(name, (await homes[index % 2].run("token", "create", name)).trim(), hosts));
  }
  const sessions = [];
  for (const client of clients) {
    sessions.push(await execute(client, `return (await tb.thought.session.start({ title: "Team" })).id`));
  }

  const acknowledged = names.map(() => new Map());
  const failures = [];
  let isDone = false;
  t.after(() => (isDone = true));
  const working = clients.map(async (client, index) => {
    for (let attempt = 0; !isDone; attempt++) {
      const content = `${names[index]} ${attempt}`;
      try {
        acknowledged[index].set(
          await execute(client, `return (await tb.thought.forward({ content: "${content}" })).number`),
          content,
        );
      } catch (error) {
        failures.push(error.message);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }
  });
  /** Waits until each client has had more thoughts acknowledged, and gives the failures meanwhile. */
  async function goOn(thoughts) {
    const [before, failed] = [acknowledged.map((it) => it.size), failures.length];
    await eventually("every client has gone on", () => acknowledged.every((it, i) => it.size >= before[i] + thoughts));
    return failures.slice(failed);
  }

  assert.deepEqual(await goOn(10), []);
  hosts.shift().kill("SIGKILL");
  await goOn(2);
  assert.deepEqual(await goOn(5), []);

  const failed = failures.length;
  await postgres.crash();
  await eventually("the clients have met the outage", () => failures.length >= failed + 12);
  for (const failure of failures.slice(failed))
    assert.match(failure, /PostgreSQL at 127\.0\.0\.1|the store cannot be reached/);
  await postgres.resume();
  await goOn(2);
  hosts.push(await homes[0].serve());
  assert.deepEqual(await goOn(10), []);
  isDone = true;
  await Promise.all(working);

  for (const [index, client] of clients.entries()) {
    const stored = await execute(
      client,
      `
      const all = [];
      for (let after, page; !page || (after = page.next); all.push(...page.thoughts.map((it) => [it.number, it.content]))) {
        page = await tb.thought.session.get({ sessionId: "${sessions[index]}", after });
      }
      return all;`,
    );
    // Whichever host it reached, a client's thoughts went to its own session, each once.
    assert.deepEqual(
      stored.map(([number]) => number),
      stored.map((_, place) => place + 1),
    );
    assert.equal(new Set(stored.map(([, content]) => content)).size, stored.length);
    for (const [number, content] of acknowledged[index]) assert.equal(stored[number - 1][1], content);
  }
  await homes[1].run("token", "revoke", "ada");
  for (let turn = 0; turn < hosts.length; turn++) await assert.rejects(execute(clients[0], "return 1"), /revoked/);
  await Promise.all(clients.map((client) => client.close()));
  const reports = await Promise.all(homes.map(async (home) => JSON.parse(await home.run("verify", "--json"))));
  assert.deepEqual(
    reports.map(({ ok, head }) => [ok, head]),
    Array(2).fill([true, reports[0].head]),
  );
});
