import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../mcp/support/paths.js";
import { Console, MARKUP, test } from "./support/console.js";
import { bytesOfFirstView, cardAt, longSession, onScreen } from "./support/observatory.js";

const demo = readFileSync(join(root, "examples/demo/95-observatory.js"), "utf8");
const card = (page, text) => page.locator(".sessions-card", { hasText: text });
const button = (page, name) => page.getByRole("button", { name });

test("the first thought appears live, the next after a restart, and markup stays text", async (t) => {
  const ui = new Console(t);
  const page = await ui.open("/", { signedIn: false });
  await page.getByText("No thoughts yet").waitFor();
  await ui.looksRight("sessions-empty");

  const text = JSON.stringify(MARKUP);
  const { sessionId } = await ui.exec(`return tb.thought.forward({ content: ${text}, agentName: ${text},
    sessionTitle: ${text}, sessionTags: [${text}], contextData: { [${text}]: ${text} } })`);
  await page.waitForURL(`/sessions/${sessionId}`);
  await ui.showsMarkupAsText(cardAt(page, 1));
  await ui.restart(() =>
    ui.exec(`await tb.thought.branch({ parentThoughtId: "${sessionId}:1", branchId: ${text}, content: "On a branch",
      options: [{ label: ${text}, reason: ${text}, selected: true }] })`),
  );
  await card(page, "On a branch").click();
  await ui.showsMarkupAsText(page.getByRole("group", { name: "Options" }));
  assert.equal(await page.locator(".sessions-card").count(), 2);
  await page.reload();
  await page.getByRole("region", { name: "Decision" }).getByRole("button", { name: "#1" }).click();
  await ui.showsMarkupAsText(page.getByRole("group", { name: "Context" }));
  await ui.looksRight("sessions-markup");

  await page.getByLabel("Search this session").fill(MARKUP);
  await ui.showsMarkupAsText(page.locator("mark"));
  await button(page, "Sessions").click();
  await page.getByLabel("Search all sessions").fill(MARKUP);
  await ui.showsMarkupAsText(page.getByRole("dialog").locator("mark"));

  await page.goto("/sessions/none");
  await page.getByText('There is no session "none"').waitFor();
});

test("a session's branches, links, details, search, analysis and replay", async (t) => {
  const ui = new Console(t);
  await ui.exec(`await tb.thought.forward({ content: "Invoices round the wrong way", nextThoughtNeeded: false })`);
  const id = await ui.exec(demo);
  const page = await ui.open("/", { signedIn: false });
  await onScreen(page, 15);
  await Promise.all([cardAt(page, 1).waitFor(), button(page, "cache 2 thoughts").waitFor()]);
  assert.equal(await page.locator(".sessions-card").count(), 8);
  assert.equal(await page.locator(".sessions-stub").count(), 3);
  for (const kind of ["revision", "critique"]) assert.equal(await page.locator(`g[data-link=${kind}]`).count(), 1);
  await page.getByText("Legend").click();
  await ui.looksRight("sessions");
  await page.getByText("Legend").click();

  await button(page, "cache 2 thoughts").click();
  await card(page, "Refunds change orders").waitFor();
  await button(page, "Fold the branch cache").click();
  await card(page, "Refunds change orders").waitFor({ state: "detached" });

  await card(page, "Batch the queries").click();
  const panel = page.getByRole("region", { name: "Decision #6" });
  await panel.getByText("Add a read replica", { exact: true }).waitFor();
  const written = (await ui.home.timeline()).find(({ summary }) => summary.includes("Batch the queries"));
  assert.equal(await panel.getByRole("link").getAttribute("href"), `/ledger/${written.seq}`);
  await panel.getByText("Raw JSON").click();
  await panel.getByText(`"id": "${id}:6"`).waitFor();
  await ui.looksRight("sessions-detail");

  await page.getByRole("group", { name: "Thoughts" }).focus();
  for (const [key, title] of [
    ["ArrowUp", "Synthesis #5"],
    ["Home", "Question #1"],
    ["ArrowRight", "batching #3"],
    ["ArrowUp", "Finding #2"],
  ]) {
    await page.keyboard.press(key);
    await page.getByRole("region", { name: title }).waitFor();
  }

  await page.getByLabel("Search this session").fill("80% IDLE");
  await page.getByRole("region", { name: "Matches" }).getByRole("button", { name: "replica #4" }).click();
  await page.getByText("Refuted", { exact: true }).waitFor();
  await onScreen(page, 6);

  await button(page, "Analysis").click();
  await page.getByText("1: 1 high, 0 medium, 0 low confidence").waitFor();
  await ui.looksRight("sessions-analysis");
  await button(page, "Analysis").click();

  await page.getByRole("slider", { name: "Step" }).fill("9");
  await cardAt(page, 10).waitFor({ state: "detached" });
  await onScreen(page, 9);
  assert.equal(await page.locator("g[data-link=revision], [data-revised], .sessions-stub").count(), 0);
  await page.waitForURL(/step=9/);
  await page.getByLabel("Speed").selectOption("16");
  await button(page, "Replay").click();
  await onScreen(page, 15);
  await card(page, "Refunds change orders").waitFor();

  await button(page, "Sessions").click();
  await page.getByRole("link", { name: "Invoices" }).waitFor();
  await ui.looksRight("sessions-switcher");
  await page.getByRole("link", { name: "Invoices" }).click();
  await card(page, "Invoices round").waitFor();

  const chinese = await ui.open(`/sessions/${id}?thought=${id}:replica:4`, { locale: "zh-CN" });
  await chinese.getByText("已推翻").waitFor();
  await ui.looksRight("sessions-chinese");
});

test("a long session is loaded in windows, and followed until the viewer moves away", async (t) => {
  const ui = new Console(t);
  const id = await ui.exec(longSession(1000));
  const think = () => ui.exec(`await tb.thought.forward({ sessionId: "${id}", content: "One more" })`);
  const page = await ui.open("/", { signedIn: false });
  await onScreen(page, 1000);
  await onScreen(page, 999);
  const bytes = await bytesOfFirstView(page);
  t.diagnostic(`the first view took ${bytes} bytes`);
  assert.ok(bytes > 100_000 && bytes < 300_000, `${bytes} bytes`);
  const windows = () => performance.getEntriesByType("resource").filter(({ name }) => name.endsWith("graph.rows"));
  assert.ok((await page.evaluate(`(${windows})().length`)) <= 6);
  assert.ok((await page.locator(".sessions-card").count()) < 40);

  for (const position of [1001, 1002, 1003]) await think().then(() => onScreen(page, position));
  await page.mouse.move(400, 400);
  await page.mouse.wheel(0, -20_000);
  await button(page, "Follow the newest").waitFor();
  await think();
  await page.getByText("1,004 thoughts").waitFor();
  assert.equal(await cardAt(page, 1004).count(), 0);
  await page.getByRole("slider", { name: "Scroll" }).fill("0");
  await onScreen(page, 1);
  await button(page, "Follow the newest").click();
  await onScreen(page, 1004);

  await page.getByRole("slider", { name: "Step" }).fill("500");
  await onScreen(page, 500);
  await ui.looksRight("sessions-long");
});

test("rows and positions are found on chains with gaps, and on those written backward", async (t) => {
  const ui = new Console(t);
  const { written, byPosition, byRow, rows, forks, errors } = await ui.exec(`
    const { forward, backward, branch, revision, graph } = tb.thought;
    const written = [
      await backward({ content: "goal", totalThoughts: 5 }),
      await backward({ content: "before" }),
      await forward({ content: "far", thoughtNumber: 900 }),
      await branch({ content: "side", branchId: "a:b", parentThoughtId: 900 }),
      await forward({ content: "low", thoughtNumber: 1 }),
      await branch({ content: "side again", branchId: "a:b" }),
      await revision({ content: "better", targetThoughtId: 4 }),
    ].map(({ id }) => id);
    const spot = async (args) => (await graph.locate(args)).found.node.spot;
    const code = (args) => graph.locate(args).catch((error) => error.code);
    return {
      written,
      byPosition: await Promise.all(written.map((_, index) => spot({ position: index + 1 }))),
      byRow: await spot({ branchId: "a:b", row: 1 }),
      rows: await graph.rows({ start: 1, limit: 2 }),
      forks: (await graph.forks({})).forks,
      errors: await Promise.all([{ position: 0 }, { position: 8 }, { row: 5 }, { row: 0, position: 1 }].map(code)),
    };`);
  assert.deepEqual(
    byPosition.map(({ id }) => id),
    written,
  );
  assert.deepEqual(
    byPosition.map(({ row }) => row),
    [2, 1, 3, 0, 0, 1, 4],
  );
  assert.equal(byRow.id, written[5]);
  assert.deepEqual(
    rows.map(({ excerpt }) => excerpt),
    ["before", "goal"],
  );
  assert.deepEqual([rows[0].target, rows[0].responses[0].spot], [byPosition[0], byPosition[6]]);
  assert.deepEqual(forks, [{ branchId: "a:b", parent: byPosition[2], thoughtCount: 2, position: 4, excerpt: "side" }]);
  assert.deepEqual(errors, ["not-found", "not-found", "not-found", "invalid-argument"]);
});

test("a session that has gone quiet points to the one that has not", async (t) => {
  const ui = new Console(t);
  await ui.exec(`await tb.thought.forward({ content: "One", sessionTitle: "First" })`);
  const page = await ui.open("/");
  await card(page, "One").waitFor();
  await ui.exec(`await tb.thought.session.start({ title: "Second" }); await tb.thought.forward({ content: "Two" })`);
  await page.getByRole("link", { name: "Newer thoughts in “Second”" }).click();
  await card(page, "Two").waitFor();
  assert.equal(await page.getByText("Newer thoughts").count(), 0);
});
