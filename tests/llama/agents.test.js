// A chat and a meeting with a real model. It is too small to call tools, so the agents are offered none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Home } from "../mcp/support/home.js";
import { startLlama } from "./server.js";

const KEY = "a-key-for-this-test";

test("agents on llama.cpp", { timeout: 900_000 }, async (t) => {
  const home = new Home(t, { time: "10m" });
  /** Gives each piece of standard output as it came. */
  async function witmoot(args, input = "") {
    const child = home.spawn(args);
    child.stdin.end(input);
    const pieces = await child.stdout.setEncoding("utf8").toArray();
    assert.equal(await child.exited, 0, args.join(" "));
    return pieces;
  }
  const call = async (operation, input) =>
    JSON.parse((await witmoot(["call", operation, JSON.stringify(input)])).join(""));

  await witmoot(["secret", "set", "LLAMA_KEY"], KEY);
  await witmoot(["provider", "add", "llama", "--base-url", await startLlama(home, KEY), "--key-secret", "LLAMA_KEY"]);
  assert.match(await home.run("provider", "test", "llama"), /llama:smol/);
  const settings = {
    model: "llama:smol",
    toolStyle: "flat",
    allow: [],
    temperature: 0,
    maxTokens: 60,
    memoryTokens: 0,
  };
  for (const name of ["ada", "bo", "chair"]) {
    await call("agent.create", { name, prompt: "You are a helpful assistant. Answer in one sentence.", ...settings });
  }

  await t.test("a chat streams its reply", async (t) => {
    const pieces = await witmoot(["chat", "ada", "What is the capital of France?"]);
    t.diagnostic(JSON.stringify(pieces));
    assert.match(pieces.join(""), /Paris/);
    assert.ok(pieces.length > 2, "the reply came all at once");
  });

  await t.test("a meeting has a round and minutes", async (t) => {
    const { id: meeting } = await call("meeting.create", {
      title: "Lunch",
      participants: ["ada", "bo"],
      chair: "chair",
    });
    await call("meeting.say", { meeting, message: "Name one healthy thing to eat for lunch." });
    const { status, turns } = await call("meeting.wait", { meeting });
    for (const { speaker, text } of turns) t.diagnostic(`${speaker}: ${text}`);
    assert.equal(status, "idle");
    assert.deepEqual(
      turns.filter(({ text }) => /\w/.test(text ?? "")).map(({ speaker }) => speaker),
      ["ada", "bo"],
    );

    await call("meeting.writeMinutes", { meeting });
    const { minutes } = await call("meeting.wait", { meeting });
    t.diagnostic(`minutes: ${minutes}`);
    assert.match(minutes, /\w/);
  });

  await t.test("the tokens are counted, and the ledger verifies", async () => {
    const [{ today }] = JSON.parse(await home.run("provider", "list", "--json"));
    assert.ok(today.calls >= 4 && today.completionTokens > 0, JSON.stringify(today));
    await home.run("verify");
  });
});
