import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startModel } from "../../examples/demo/model.mjs";
import { root } from "../mcp/support/paths.js";
import { Console, MARKUP, test } from "./support/console.js";
import { HeldModel } from "./support/model.js";

test("the operator adds a provider, whose key never comes back", async (t) => {
  const app = new Console(t);
  const [model, page, key] = [
    await HeldModel.start(app.home),
    await app.open("/agents/providers"),
    "sk-first-0123456789",
  ];
  const answers = [];
  page.on(
    "requestfinished",
    (request) => request.url().includes("/api/") && answers.push(request.response().then((it) => it.text())),
  );
  const [dialog, secrets] = [page.getByRole("dialog"), () => app.home.run("secret", "list")];
  const save = () => dialog.getByRole("button", { name: "Save" }).click();
  async function sendsKey(expected) {
    await dialog.waitFor({ state: "detached" });
    await page.getByRole("button", { name: "Test" }).click();
    await page.getByText("local:small").waitFor();
    assert.equal(model.keys.at(-1), `Bearer ${expected}`);
  }

  await page.getByText("No providers yet").waitFor();
  await page.getByRole("button", { name: "New provider" }).click();
  await dialog.getByLabel("Name").fill("local");
  await dialog.getByLabel("Base URL").fill(MARKUP);
  await dialog.getByLabel("Key").fill(key);
  await dialog.getByLabel("Tokens a day").fill("2000000");
  await save();
  await dialog.getByText("a base URL starts with").waitFor();
  assert.match(await secrets(), /no secret yet/);
  await dialog.getByLabel("Base URL").fill(model.url);
  await save();
  await sendsKey(key);
  await app.looksRight("agents-providers");

  await page.getByRole("button", { name: "New provider" }).click();
  await dialog.getByLabel("Name").fill("local");
  await dialog.getByLabel("Base URL").fill(model.url);
  await dialog.getByLabel("Key").fill("sk-mistaken-0123456789");
  await save();
  await dialog.getByText("there is a provider local already").waitFor();
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Edit local" }).click();
  await dialog.getByLabel("Base URL").fill(`${model.url}/elsewhere`);
  await save();
  await dialog.getByText("a stored key is not sent to a new address").waitFor();
  await dialog.getByLabel("Base URL").fill(model.url);
  await dialog.getByLabel("Tokens a run").fill("5000");
  await save();
  await sendsKey(key);

  await page.getByRole("button", { name: "Edit local" }).click();
  await dialog.getByLabel("Keep the stored key").uncheck();
  await dialog.getByLabel("Key", { exact: true }).fill("sk-second-0123456789");
  await save();
  await sendsKey("sk-second-0123456789");
  assert.deepEqual((await secrets()).match(/PROVIDER\w+/g), ["PROVIDER_LOCAL_KEY_2"]);

  await page.getByRole("button", { name: "Remove local" }).click();
  await dialog.getByRole("button", { name: "Remove local" }).click();
  await page.getByText("No providers yet").waitFor();
  const seen = (await Promise.all(answers)).join();
  assert.match(seen, /PROVIDER_LOCAL_KEY_1/);
  assert.doesNotMatch(seen, /0123456789/);
});

test("agents and skills are created, changed and deleted", async (t) => {
  const app = new Console(t);
  const page = await app.open("/agents/skills");
  const [dialog, click] = [
    page.getByRole("dialog"),
    (name, within = page) => within.getByRole("button", { name }).click(),
  ];
  await page.getByText("No skills yet").waitFor();
  await app.exec(
    `await tb.agent.skill.add({ name: "review", text: "Old", files: [{ path: "list.md", text: ${JSON.stringify(MARKUP)} }] })`,
  );
  await page.getByRole("link", { name: /review/ }).click();
  await click("Edit the skill");
  await dialog.getByLabel("Instructions").fill("New words");
  await click("Save");
  await page.locator(".markdown").getByText("New words").waitFor();
  await click("list.md");
  await app.showsMarkupAsText();

  await click("New skill");
  await dialog.getByLabel("Name").fill("notes");
  for (const label of ["When to use it", "Instructions"]) await dialog.getByLabel(label).fill(`See ${MARKUP}`);
  await click("Save");
  await app.showsMarkupAsText(page.getByRole("region", { name: "notes" }));
  await click("Delete the skill");
  await click("Delete the skill", dialog);
  await page.getByRole("link", { name: /notes/ }).waitFor({ state: "detached" });

  await page.getByRole("navigation", { name: "Agents" }).getByRole("link", { name: "Agents" }).click();
  await page.getByText("No agents yet").waitFor();
  await click("New agent");
  await dialog.getByLabel("Name").fill("<marquee>m</marquee>");
  for (const label of ["Description", "Prompt"]) await dialog.getByLabel(label).fill(MARKUP);
  await dialog.getByLabel("Model").fill("qwen3");
  await dialog.getByLabel("review").check();
  await dialog.getByText("Rights and limits").click();
  await dialog.getByLabel("Allowed operations").fill("files.*, memory.recall");
  await dialog.getByLabel("Temperature").fill("0");
  await app.looksRight("agents-form");
  await click("Create");
  await dialog.getByText("must be PROVIDER:MODEL").waitFor();
  await dialog.getByLabel("Model").fill("local:qwen3");
  await click("Create");
  await page.getByText("Talk to <marquee>").waitFor();
  await app.showsMarkupAsText();

  await click("Settings");
  await dialog.getByLabel("Name").fill("ada");
  await click("Save");
  await page.getByRole("heading", { name: "ada", exact: true }).waitFor();
  const { allow, skills, temperature, prompt } = await app.exec(`return tb.agent.get({ agent: "ada" })`);
  assert.deepEqual([allow, skills, temperature, prompt], [["files.*", "memory.recall"], ["review"], 0, MARKUP]);

  await page.getByLabel("Message ada").fill("Hello");
  await click("Send");
  await page.getByRole("alert").getByText("there is no provider").waitFor();
  await click("Delete the agent");
  await click("Delete the agent", dialog);
  await page.getByText("No agents yet").waitFor();
});

test("a viewer with no token sees all of the demo, and is told what is the operator's", async (t) => {
  const [app, model] = [new Console(t), await startModel({ pauseMs: 0 })];
  app.home.atEnd(model.close);
  await app.home.run("provider", "add", "demo", "--base-url", model.url);
  await app.exec(readFileSync(join(root, "examples/demo/60-agents.js"), "utf8"), "--role", "operator");
  const page = await app.open("/agents", { signedIn: false });
  const follow = (name) => page.getByRole("link", { name }).first().click();

  await page.getByText("Has a question").waitFor();
  await app.looksRight("agents");
  await follow(/Why is the order export/);
  await page.getByRole("button", { name: /^Script/ }).click();
  await page.locator(".code", { hasText: "82%" }).waitFor();
  await page.getByRole("button", { name: /^Sub-agent.*indexes.*Done/ }).waitFor();
  assert.ok(await page.getByPlaceholder("Sign in to send a message").isDisabled());
  await app.looksRight("agents-chat");
  await page.goto("/agents/skills/code-review");
  await page.getByRole("button", { name: "checklist.md" }).waitFor();
  await app.looksRight("agents-skills");
  await follow("Providers");
  await page.getByText("Providers are the operator's").waitFor();

  await follow("Meetings");
  await page.getByText("Shop performance").first().waitFor();
  await app.looksRight("meetings");
  await follow(/How do we fix/);
  await page.getByRole("region", { name: "Minutes" }).getByText("Decided").waitFor();
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await page.getByText("export-profile.csv").waitFor();
  await app.looksRight("meetings-demo");
  await follow("Studios");
  await follow(/Shop performance/);
  await page.getByText("Streaming the export").waitFor();
  await app.looksRight("studios-demo");

  const chinese = await app.open("/agents/planner", { locale: "zh-CN" });
  await chinese.getByRole("link", { name: /Plan the rollout/ }).click();
  await chinese.getByText("等待回答").waitFor();
  await app.looksRight("agents-chinese");
});
