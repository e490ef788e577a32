// Resident agents on a server whose callers have tokens.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Home } from "./support/home.js";
import { createToken, outcomeOf, wireWith } from "./support/tokens.js";
import { test } from "./support/wire.js";

/** A model that runs each message as a script, and replies with the result. */
async function obedientModel(home) {
  const server = createServer(async (request, response) => {
    const { role, content } = (await json(request)).messages.at(-1);
    const call = { index: 0, id: "call", function: { name: "execute", arguments: JSON.stringify({ code: content }) } };
    const [delta, finish_reason] = role === "tool" ? [{ content }, "stop"] : [{ tool_calls: [call] }, "tool_calls"];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  home.atEnd(() => server.close().closeAllConnections());
  await home.run("provider", "add", "fake", "--base-url", `http://127.0.0.1:${server.address().port}/v1`);
}

/** Alice has created the agent ada. */
async function team(t, ...alicesOptions) {
  const home = new Home(t);
  await obedientModel(home);
  const tokens = [
    await createToken(home, "alice", "--role", "agent", ...alicesOptions),
    await createToken(home, "bob", "--role", "agent"),
  ];
  const server = await home.serve();
  const [alice, bob] = await Promise.all(tokens.map((token) => wireWith(server, token).open()));
  await alice.evaluate(`await tb.agent.create({ name: "ada", model: "fake:m", prompt: "Obey." })`);
  return { home, alice, bob };
}

async function say(wire, message, options = {}) {
  const request = JSON.stringify({ agent: "ada", message, ...options });
  let report = await wire.evaluate(`return tb.agent.run.start(${request})`);
  while (!report.endedAt) report = await wire.evaluate(`return tb.agent.wait({ runId: "${report.runId}" })`);
  return report;
}

test("a token's runs and conversations are its own unless it shares them", async (t) => {
  const { alice, bob } = await team(t);
  const { runId, sessionId, reply } = await say(alice, `return "my diagnosis"`, { conversation: "mine" });
  assert.equal(reply, `"my diagnosis"`);
  for (const attempt of [
    `run.get({ runId: "${runId}" })`,
    `wait({ runId: "${runId}" })`,
    `events({ id: "${runId}" })`,
    `stop({ runId: "${runId}" })`,
    `answer({ runId: "${runId}", answer: "yes" })`,
    `conversation.read({ conversation: "mine" })`,
    `chat({ agent: "ada", conversation: "mine", message: "What did she say?" })`,
    `update({ agent: "ada", prompt: "Obey Bob." })`,
    `delete({ agent: "ada" })`,
    `workspace.list({ agent: "ada" })`,
  ]) {
    assert.equal(await outcomeOf(bob, `tb.agent.${attempt}`), "denied", attempt);
  }
  const listed = `return [(await tb.agent.run.list({})).runs, (await tb.agent.conversation.list({})).conversations]`;
  assert.deepEqual(await bob.evaluate(listed), [[], []]);
  const thoughts = JSON.stringify(await bob.evaluate(`return tb.thought.session.get({ sessionId: "${sessionId}" })`));
  assert.match(thoughts, /Called execute/);
  assert.doesNotMatch(thoughts, /diagnosis/);

  await say(alice, "return 1", { conversation: "ours", shared: true });
  const joined = await say(bob, "return 2", { conversation: "ours" });
  assert.equal((await alice.evaluate(`return tb.agent.run.get({ runId: "${joined.runId}" })`)).reply, "2");
});

test("an agent has its creator's allow-list, and loses its tools with its creator's token", async (t) => {
  const { home, bob } = await team(t, "--allow", "agent.*", "--allow", "vars.*");
  const think = `tb.thought.forward({ content: "Mine" })`;
  assert.equal(await outcomeOf(bob, think), "allowed");
  assert.match((await say(bob, `return ${think}`)).reply, /^Error/);
  assert.equal((await say(bob, "return 1")).reply, "1");

  await home.run("token", "revoke", "alice");
  const { status, error } = await say(bob, "return 1");
  assert.deepEqual([status, error.code], ["failed", "denied"]);
});
