import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../mcp/support/home.js";
import { Console, MARKUP, test } from "./support/console.js";
import { HeldModel } from "./support/model.js";
import { startRelay } from "./support/relay.js";

async function desk(t) {
  const app = new Console(t);
  app.home.env.WITMOOT_MODELS_AT_ONCE = "16";
  const model = await HeldModel.provide(app.home);
  const { id } = await app.exec(`return tb.agent.create({ name: "ada", model: "held:small", prompt: "Help." })`);
  app.server = await app.home.serve();
  const relay = await startRelay(app.home, app.server.url);
  app.server.url = relay.url;
  const page = await app.open(`/agents/${id}`);
  const box = page.locator(".chat-box textarea");
  const send = async (text) => (await box.fill(text), box.press("Enter"));
  async function shows(...replies) {
    let seen;
    const look = async () => (seen = await page.locator(".chat-reply").allInnerTexts()).join("|") === replies.join("|");
    await eventually("the replies are shown", look).catch(() => assert.deepEqual(seen, replies));
  }
  return { app, model, relay, page, box, send, shows };
}

test("a reply is whole, and there once, after a reload, a lost connection and a retry", async (t) => {
  const { app, model, relay, page, send, shows } = await desk(t);
  await send("Count");
  let reply = await model.next();
  reply.say("one two");
  await shows("one two");

  await page.reload();
  await shows("one two");
  reply.say(" three");
  await shows("one two three");

  relay.cut();
  reply.say(" four");
  relay.mend();
  await shows("one two three four");

  // This time it ends while the page is away.
  relay.cut();
  reply.end(" five");
  await app.exec(`await tb.agent.wait({ runId: (await tb.agent.run.list({})).runs[0].runId })`, "--role", "operator");
  relay.mend();
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" });
  await shows("one two three four five");

  await send("Again");
  reply = await model.next();
  reply.say("a false start");
  await shows("one two three four five", "a false start");
  reply.response.destroy();
  reply = await model.next();
  reply.say("six");
  await shows("one two three four five", "six");
  reply.end(" seven");
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" });
  await page.reload();
  await shows("one two three four five", "six seven");
  assert.deepEqual(await page.locator(".chat-said").allInnerTexts(), ["Count", "Again"]);
});

test("a chat shows scripts, sub-agents and questions, and can be stopped", async (t) => {
  const { app, model, page, box, send, shows } = await desk(t);
  await box.fill("你好");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await box.press("Shift+Enter");
  await box.pressSequentially("<marquee>m</marquee>");
  await box.press("Enter");
  let reply = await model.next();
  assert.equal(reply.messages.at(-1).content, "你好\n<marquee>m</marquee>");
  await app.showsMarkupAsText(page.locator(".chat-said"));
  assert.equal(await box.inputValue(), "");

  reply.call("execute", { code: `return [6 * 7, ${JSON.stringify(MARKUP)}]` });
  await page.getByRole("button", { name: /^Script/ }).click();
  await app.showsMarkupAsText(page.locator(".code", { hasText: "42" }));

  // More at once than the browser has connections.
  const tasks = Array.from({ length: 8 }, (_, index) => `Task ${index}`);
  (await model.next()).call("delegate", { tasks });
  const helpers = [];
  while (helpers.length < tasks.length) helpers.push(await model.next());
  helpers.forEach((helper) => helper.say("Looking"));
  await shows("Looking", "Looking");
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await page.getByText("No files yet").waitFor();
  await page.getByRole("button", { name: "Close" }).click();
  helpers.forEach((helper) => helper.end(` at ${helper.messages.at(-1).content}`));
  await page.getByRole("button", { name: /^Sub-agent.*Task 7.*Done/, expanded: false }).click();
  await page.getByText("Looking at Task 7").waitFor();

  (await model.next()).call("ask", { question: `Which? ${MARKUP}`, options: ["Red", MARKUP] });
  await app.showsMarkupAsText(page.getByRole("group", { name: "Question" }));
  await app.looksRight("agents-question");
  await page.getByRole("button", { name: "Red", exact: true }).click();
  reply = await model.next();
  assert.equal(reply.messages.at(-1).content, "Red");
  reply.call("ask", { question: "How dark?" });
  await page.getByRole("group", { name: "Question" }).getByText("How dark?").waitFor();
  await send("Very");
  reply = await model.next();
  assert.deepEqual([reply.messages.at(-1).role, reply.messages.at(-1).content], ["tool", "Very"]);

  reply.say(`So ${MARKUP}`);
  await app.showsMarkupAsText(page.locator(".chat-reply[aria-busy]"));
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("Stopped", { exact: true }).waitFor();
  const [{ status, sessionId }] = await app.exec(
    `return (await tb.agent.run.list({})).runs.filter((run) => run.conversation)`,
    "--role",
    "operator",
  );
  assert.equal(status, "stopped");
  assert.equal(await page.getByRole("link", { name: "Thoughts" }).getAttribute("href"), `/sessions/${sessionId}`);

  await page.getByRole("link", { name: "New conversation" }).click();
  await page.getByText("Talk to ada").waitFor();
  await send("x".repeat(600_000));
  await page
    .getByRole("alert")
    .getByText(/message/)
    .waitFor();
  assert.equal((await box.inputValue()).length, 600_000);
  await box.fill("");
  await page.getByRole("navigation", { name: "Conversations" }).getByRole("link", { name: /你好/ }).click();
  await page.getByText("Stopped", { exact: true }).waitFor();
});

test("files that are dropped or chosen reach the workspace, and come back byte for byte", async (t) => {
  const { app, page, box } = await desk(t);
  async function drop(name, text) {
    await box.waitFor();
    const dataTransfer = await page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await box.dispatchEvent("dragover", { dataTransfer });
    await page.getByText("Drop to put it in the workspace").waitFor();
    await box.dispatchEvent("drop", { dataTransfer });
  }
  const mentions = (path) =>
    eventually(`the message names ${path}`, async () => (await box.inputValue()).includes(path));
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await drop("订单.csv", "first");
  await mentions("/workspace/订单.csv");
  await drop("订单.csv", "second");
  await mentions("/workspace/订单-2.csv");
  await drop("<img src=beacon onerror=alert(1)>", "");
  await page.getByRole("listitem").getByText("<img src=beacon onerror=alert(1)>").waitFor();
  const read = `return Promise.all(["订单.csv", "订单-2.csv"].map((path) => tb.agent.workspace.read({ agent: "ada", path })))`;
  assert.deepEqual(await app.exec(read), ["first", "second"]);

  const [bytes, [big, huge]] = [
    randomBytes(4_500_000),
    ["big.bin", "huge.bin"].map((name) => join(app.home.folder, name)),
  ];
  writeFileSync(big, bytes);
  writeFileSync(huge, "");
  truncateSync(huge, (64 << 20) + 1);
  const choosing = page.waitForEvent("filechooser");
  await page.locator(".chat-box").getByRole("button", { name: "Add files" }).press("Enter");
  await (await choosing).setFiles([huge, big]);
  await page.getByText("huge.bin is larger than 64 MiB").waitFor();
  await mentions("/workspace/big.bin");
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download big.bin" }).click();
  assert.ok(readFileSync(await (await saving).path()).equals(bytes));

  await app.exec(`await tb.agent.workspace.write({ agent: "ada", path: "notes/live.md", content: "x" })`);
  await page.getByText("notes/live.md").waitFor();
  await app.looksRight("agents-files");
  await page.getByRole("button", { name: "Delete big.bin" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete big.bin" }).click();
  await page.getByRole("button", { name: "Download big.bin" }).waitFor({ state: "detached" });

  // A reader may look into a workspace, and change nothing there or elsewhere through it.
  const asReader = (operation, args) =>
    fetch(new URL("/api/call/agent.inWorkspace", app.server.url), {
      method: "POST",
      body: JSON.stringify({ agent: "ada", operation, arguments: args }),
    });
  assert.equal((await asReader("files.list", {})).status, 200);
  assert.equal((await asReader("files.write", { path: "x", content: "" })).status, 403);
  assert.equal((await asReader("agent.delete", { agent: "ada" })).status, 403);
});
