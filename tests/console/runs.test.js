// The Runs view: the list, the stepper and replays.
import assert from "node:assert/strict";
import { Console, MARKUP, test } from "./support/console.js";

const SCRIPT = `const started = new Date().toISOString();
const { sessionId } = await tb.thought.forward({ content: "The export reads each order's lines by itself." });
const sample = Math.floor(Math.random() * 1000);
console.log("Sampling order", sample);
await tb.vars.get({ name: "baseline" }).catch(() => {});
await tb.thought.session.get({ sessionId: "missing" }).catch(({ code }) => console.warn(code));
await tb.thought.forward({ content: \`Order \${sample} took 41 queries at \${started}\` });
return { sessionId, sample, advice: "Join the lines" };`;

test("a run is listed, stepped through and replayed, also with edited code", async (t) => {
  const app = new Console(t);
  const page = await app.open("/runs");
  await page.getByText("No run has been recorded").waitFor();
  await app.exec(`await tb.vars.set({ name: "orders", value: 120000 })`, "--as", "planner");
  await app.exec(SCRIPT, "--as", "scout");
  await page.getByRole("link", { name: /scout/ }).waitFor();
  await app.looksRight("runs");

  await page.getByRole("link", { name: /scout/ }).click();
  const step = page.getByRole("region", { name: /^Step \d+ of/ });
  await step.getByText(/^20\d\d-/).waitFor();
  await page.getByRole("button", { name: "Next step" }).click();
  await step.getByText("reads each order's lines").first().waitFor();
  await step.getByText('"sessionId"').waitFor();
  await page.getByRole("button", { name: /thought\.session\.get/ }).click();
  await step.getByText("not-found").first().waitFor();
  await page.keyboard.press("End");
  await step.getByText("Join the lines").waitFor();
  await page.reload();
  await step.getByText("Join the lines").waitFor();

  const entries = await app.home.timeline();
  await page.getByRole("button", { name: "Replay", exact: true }).click();
  await page.getByText("Identical: 4 calls, 2 log lines").waitFor();
  await page.getByRole("textbox", { name: "Code" }).press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(SCRIPT.replace("41 queries", "2 queries"));
  await page.getByRole("button", { name: "Replay edited code" }).click();
  await page.getByText("The first difference is at step").waitFor();
  assert.deepEqual(await page.locator("mark").allTextContents(), ["41", "2"]);
  await step.getByText("41 queries").first().waitFor();
  await app.looksRight("run");
  assert.deepEqual(await app.home.timeline(), entries);

  await app.home.run("redact", "2");
  await page.getByText("The recording was erased").waitFor();
  assert.equal(await page.getByText("each order").count(), 0);
});

test("a long run stays usable, its text stays text, and only the operator sees it", async (t) => {
  const app = new Console(t);
  await app.exec(`const text = ${JSON.stringify(MARKUP)};
    await tb.vars.set({ name: "markup", value: text });
    for (let line = 1; line <= 3000; line++) console.log(line, text);`);
  const [{ run }] = await app.home.timeline();
  let page = await app.open(`/runs/${run.slice(0, 8)}`, { locale: "zh-CN" });
  await app.showsMarkupAsText(page.getByRole("region", { name: /^第 \d+ 步/ }));
  await page.getByRole("slider").fill("2000");
  await page
    .getByRole("region", { name: /^第 2,/ })
    .getByText("2000 <marquee>")
    .waitFor();
  assert.ok((await page.locator(".runs-steps > button").count()) < 200);
  await page.getByRole("button", { name: "重放", exact: true }).click();
  await page.getByText("完全一致").waitFor();
  await app.looksRight("run-long");

  page = await app.open("/runs/ffffffffffffffff");
  await page.getByText("This run has no recording").waitFor();
  page = await app.open(`/runs/${run}`, { signedIn: false });
  await page.getByText("Only the operator can read recordings").waitFor();
});
