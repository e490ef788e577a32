import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Home } from "./support/home.js";
import { binary } from "./support/paths.js";
import { connect, NEW, replyOf, test } from "./support/wire.js";

const capabilities = { sampling: {} };
const critique = `
  const thought = await tb.thought.forward({ content: "All swans are white" });
  return tb.thought.critique({ targetThoughtId: thought.id });`;
const isQuestion = ({ method }) => method === "sampling/createMessage";

test("thought.critique asks the model of a stdio client that offers it", async (t) => {
  const home = new Home(t);
  const client = new Client({ name: "sampler", version: "1" }, { capabilities });
  const questions = [];
  client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => {
    questions.push(params);
    return { role: "assistant", model: "test-model", content: { type: "text", text: "Some swans are black" } };
  });
  home.atEnd(() => client.close());
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], env: home.env, cwd: home.folder }));

  const { result, error } = replyOf(await client.callTool({ name: "witmoot_execute", arguments: { code: critique } }));
  assert.equal(error, undefined);
  assert.equal(questions.length, 1);
  assert.match(questions[0].messages[0].content.text, /All swans are white/);
  assert.match(JSON.stringify(result), /Some swans are black/);
  assert.match(JSON.stringify(result), /test-model/);
});

for (const [who, way] of Object.entries({
  "a stdio client that offers no sampling": { transport: "stdio" },
  [`a stdio client of revision ${NEW}`]: { transport: "stdio", version: NEW, capabilities },
  "an HTTP client": { transport: "http", capabilities },
  [`an HTTP client of revision ${NEW}`]: { transport: "http", version: NEW, capabilities },
})) {
  test(`${who} is not asked, and is told what is needed`, async (t) => {
    const wire = await connect(new Home(t), way);
    assert.match((await wire.execute(critique)).error, /sampling/);
    assert.equal(wire.received?.find(isQuestion), undefined);
  });
}

test("a refusal or an unusable answer fails the call with its reason", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio", capabilities });
  const answering = (content) => ({ result: { role: "assistant", model: "test-model", content } });
  for (const [answer, expected] of [
    [{ error: { code: -1, message: "The user said no" } }, /The user said no/],
    [answering({ type: "image", data: "", mimeType: "image/png" }), /no text/],
    [answering({ type: "text", text: "\ud83d" }), /not valid JSON/],
    [{ result: {} }, /not a sampling result/],
  ]) {
    const reply = wire.execute(critique);
    const { id } = await wire.next(isQuestion);
    wire.send({ jsonrpc: "2.0", id, ...answer });
    assert.match((await reply).error, expected);
  }
});

test("other calls go on while the model thinks, and a cancelled run withdraws its question", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio", capabilities });
  const run = wire.scriptMessage(critique);
  wire.send(run);
  const question = await wire.next(isQuestion);
  assert.equal((await wire.think()).number, 2);
  wire.notify("notifications/cancelled", { requestId: run.id });
  const withdrawal = await wire.next(({ method }) => method === "notifications/cancelled");
  assert.equal(withdrawal.params.requestId, question.id);
});
