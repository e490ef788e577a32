import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Console, MARKUP, test } from "./support/console.js";
import { tell } from "./support/stories.js";

const column = (page, name) => page.getByRole("region", { name, exact: true });
const card = (within, number) => within.getByRole("button", { name: new RegExp(`^#${number}\\b`) });
const tab = (page, name) => page.getByRole("navigation", { name: "Board" }).getByRole("link", { name }).click();

/** The demo's board, in a repository of four commits. */
async function demo(t) {
  const site = new Console(t);
  const cwd = join(site.home.folder, "shop");
  mkdirSync(cwd);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd,
      env: { PATH: process.env.PATH },
    });
  git("init", "--quiet", "--initial-branch=main");
  for (const name of ["a", "b", "c", "d"]) {
    writeFileSync(join(cwd, name), name);
    git("add", name);
    git("commit", "--quiet", "--message", name);
  }
  site.home.cwd = cwd;
  site.home.env.PATH = process.env.PATH;
  await tell(site, "30-board");
  return site;
}

test("the board shows tasks, conflicts, sessions and the scorecard, and follows agents", async (t) => {
  const site = await demo(t);
  const page = await site.open("/board");
  const streaming = card(column(page, "In progress"), 3);
  assert.match(await streaming.textContent(), /export.*Stream the CSV.*High risk.*1 flag.*65%.*reviewer.*builder/);
  await card(page, 4).getByText("Conflict").waitFor();
  await site.looksRight("board");
  await streaming.click();
  const panel = page.getByRole("region", { name: "Task #3" });
  for (const text of ["1.4 GB", "src/export/route.js", "looks complete", "Page by key"])
    await panel.getByText(text).waitFor();
  await site.looksRight("board-task");

  // A session is live for two minutes, which a slow machine may have spent.
  const beat = () =>
    site.exec(
      `for (const agent of ["builder", "reviewer"]) await tb.board.session.heartbeat({ agent });`,
      "--as",
      "demo",
    );
  await beat();
  await streaming.getByText("active").nth(1).waitFor();
  await site.exec(`await tb.board.task.progress({ ref: "stream-csv", percent: 100 })`);
  await card(column(page, "Done"), 3).waitFor();
  assert.equal(await card(page, 3).count(), 1);

  await tab(page, "Conflicts");
  const collisions = page.getByRole("listitem");
  assert.match(await collisions.filter({ hasText: "Same task" }).textContent(), /#4 Compare.*reviewer.*builder/);
  assert.match(await collisions.filter({ hasText: "Overlapping" }).textContent(), /src\/export\/\*\*.*\*\.test\.js/);
  assert.match(await collisions.filter({ hasText: "Same file" }).textContent(), /src\/export\/csv\.js/);
  await site.looksRight("board-conflicts");
  await site.exec(
    `await tb.board.task.release({ ref: "golden-file", agent: "builder" });
    await tb.board.file.release({ agent: "reviewer" });
    await tb.board.session.stop({ agent: "reviewer" });`,
    "--as",
    "demo",
  );
  await page.getByText("Nothing collides").waitFor();

  await tab(page, "Sessions");
  await page.getByRole("button", { name: /builder Live/ }).waitFor();
  await page.getByRole("button", { name: /scout Stopped/ }).click();
  await page.getByRole("region", { name: "Session" }).getByText('claimed "profile"').waitFor();
  await site.looksRight("board-sessions");

  await tab(page, "Scorecard");
  assert.match(await column(page, "Review coverage").textContent(), /75%3 of 4 AI commits/);
  await page.getByText("The ledger verifies").waitFor();
  await page.getByRole("heading", { name: "Waiting for a person" }).waitFor();
  await site.looksRight("board-scorecard");
  await site.exec(
    `await tb.board.gate.review({ rev: "HEAD", reviewerType: "human", name: "maintainer" })`,
    "--role",
    "operator",
  );
  await column(page, "Review coverage").getByText("100%").waitFor();
});

test("a person adds and moves tasks, by mouse and by keyboard, and text stays text", async (t) => {
  const site = new Console(t);
  const page = await site.open("/board");
  await page.getByText("No tasks yet").waitFor();
  await site.exec(`
    const [text, agent] = [${JSON.stringify(MARKUP)}, ${JSON.stringify(MARKUP)}];
    await tb.board.session.start({ agent, label: text, machine: text, via: { model: text } });
    await tb.board.task.claim({ key: text, agent });
    await tb.board.task.claim({ key: text });
    await tb.board.file.claim({ glob: text, reason: text, agent });
    await tb.board.file.changed({ path: text, task: "#1", agent });
    await tb.board.risk.flag({ title: text, task: "#1", agent });
    await tb.board.decision.add({ title: text, rationale: text, relatedTasks: ["#1"] });
    for (let n = 2; n <= 60; n++) await tb.board.task.define({ key: "chore-" + n });`);
  await card(page, 1).click();
  await site.showsMarkupAsText(page.getByRole("region", { name: "Task #1" }));

  await page.getByRole("button", { name: "New task" }).click();
  const form = page.getByRole("dialog");
  for (const label of ["Title", "Description", "Project", "What it will touch"])
    await form.getByLabel(label).fill(MARKUP);
  await form.getByLabel("Key").fill("chore-2");
  await form.getByRole("button", { name: "Add the task" }).click();
  await form.getByText('Task #2 has the key "chore-2" already').waitFor();
  assert.equal(await form.getByLabel("Title").inputValue(), MARKUP);
  await form.getByLabel("Key").fill("mine");
  await page.keyboard.press("Enter");
  await site.showsMarkupAsText(page.getByRole("region", { name: "Task #61" }));
  await site.looksRight("board-markup");
  await page.getByLabel("Status").selectOption("Blocked");
  await page.getByRole("button", { name: "Assign" }).click();
  await form.getByLabel("Agent").fill("builder");
  await page.keyboard.press("Enter");
  await card(column(page, "Blocked"), 61).getByText("builder").waitFor();
  await page.getByRole("button", { name: "Close" }).first().click();

  await card(page, 61).dragTo(column(page, "Done"));
  await card(column(page, "Done"), 61).waitFor();
  // The first page of Open does not reach task 1.
  await card(page, 1).focus();
  for (const [key, name] of [
    ["Left", "Open"],
    ["Right", "Claimed"],
    ["Right", "In progress"],
  ]) {
    await page.keyboard.press(`Shift+Arrow${key}`);
    await card(column(page, name), 1).and(page.locator(":focus")).waitFor();
  }
  const stored = await site.exec(
    `return Promise.all(["#1", "#2", "#61"].map(async (ref) => (await tb.board.task.get({ ref })).task))`,
  );
  assert.deepEqual(
    stored.map(({ status, title }) => [status, title]),
    [
      ["in-progress", null],
      ["open", null],
      ["done", MARKUP],
    ],
  );

  assert.equal(await column(page, "Open").locator(".count").textContent(), "59");
  await column(page, "Open").getByRole("button", { name: "Show more" }).click();
  await card(page, 11).waitFor();
  await page.getByRole("searchbox").fill("CHORE-4");
  await card(page, 60).waitFor({ state: "detached" });
  await card(page, 4).waitFor();
  for (const name of ["Conflicts", "Sessions", "Activity"]) {
    await tab(page, name);
    await site.showsMarkupAsText();
  }
  await site.looksRight("board-activity");
});

test("`board serve` shows the board alone, live and read-only", async (t) => {
  const site = await demo(t);
  const server = site.home.spawn(["board", "serve", "--port", "0"], { stdio: ["ignore", "inherit", "pipe"] });
  for await (const line of createInterface({ input: server.stderr })) {
    const address = /^The board is at (\S+)/.exec(line)?.[1];
    if (address) site.server = { url: new URL(address) };
    if (address) break;
  }
  const page = await site.open("/", { signedIn: false, locale: "zh-CN" });
  const refused = [];
  page.on("response", (response) => response.ok() || refused.push(response.url()));
  await page.getByText("只读").first().waitFor();
  assert.equal(await page.getByRole("button", { name: "新建任务" }).count(), 0);
  assert.equal(await page.locator('a[href="/knowledge"]').count(), 0);
  await site.exec(`await tb.board.task.claim({ key: "late" })`);
  await card(column(page, "已认领"), 11).press("Shift+ArrowRight");
  await site.looksRight("board-serve-zh");
  for (const [name, text] of [
    ["冲突", "同一任务"],
    ["会话", "已结束"],
    ["动态", 'claimed "late"'],
    ["问责记分卡", "账本验证通过"],
  ]) {
    await page.getByRole("navigation", { name: "看板" }).getByRole("link", { name }).click();
    await page.getByText(text).first().waitFor();
  }
  await page.getByText("75%").waitFor();
  assert.deepEqual(refused, []);

  const status = async (operation, data) => (await page.request.post(`/api/call/${operation}`, { data })).status();
  assert.equal(await status("board.task.get", { ref: "late" }), 200);
  assert.equal(await status("board.task.complete", { ref: "late" }), 403);
  assert.equal(await status("memory.list", {}), 403);
  assert.equal(await site.exec(`return (await tb.board.task.get({ ref: "late" })).task.status`), "claimed");
});
