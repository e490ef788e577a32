import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Console, MARKUP, test } from "./support/console.js";
import { tell } from "./support/stories.js";

const cell = (page, name) => page.getByRole("article", { name, exact: true });
const button = (within, name) => within.getByRole("button", { name, exact: true });
const output = (page, name) => cell(page, name).getByRole("group", { name: "Output" });
const saved = (page) => page.getByText("Not saved yet").waitFor({ state: "detached" });

test("a notebook is written, run, rearranged, exported and imported", async (t) => {
  const site = new Console(t);
  const page = await site.open("/notebooks");
  await page.getByText("No notebooks yet").waitFor();
  await button(page, "New notebook").click();
  await page.getByLabel("Title").fill(MARKUP);
  await page.keyboard.press("Enter");
  await site.showsMarkupAsText(cell(page, "Title"));

  async function add(kind, name, text) {
    await page
      .locator('[data-last="true"]')
      .getByRole("button", { name: `Add a ${kind} cell` })
      .click();
    await cell(page, name).getByRole("textbox").and(page.locator(":focus")).waitFor();
    await page.keyboard.insertText(text);
    await page.keyboard.press("Control+Enter");
  }
  await add("text", "Text", `**Bold**, then ${MARKUP}`);
  await cell(page, "Text").locator("strong", { hasText: "Bold" }).waitFor();
  await add("code", "cell-1.js", `console.log(${JSON.stringify(MARKUP)}); export default 6 * 7;`);
  await output(page, "cell-1.js").getByText("42", { exact: true }).waitFor();
  await site.showsMarkupAsText(output(page, "cell-1.js"));
  await add("code", "cell-2.js", `throw new RangeError(${JSON.stringify(MARKUP)});`);
  await output(page, "cell-2.js").getByText("RangeError: <marquee>").waitFor();
  await site.looksRight("notebook-markup");

  await button(cell(page, "cell-2.js"), "Move up").press("Enter");
  await page.getByRole("article").nth(3).and(cell(page, "cell-2.js")).waitFor();
  await button(page, "Run all").click();
  await page.getByText("A cell failed, and 1 cell after it did not run.").waitFor();
  await button(cell(page, "cell-2.js"), "Delete the cell").click();
  await button(page.getByRole("dialog"), "Delete the cell").click();
  await cell(page, "cell-2.js").waitFor({ state: "detached" });
  await button(cell(page, "cell-1.js"), "Rename").click();
  await page.getByLabel("Filename").fill("answer.js");
  await page.keyboard.press("Enter");
  await output(page, "answer.js").getByText("Stale").waitFor();
  await button(page, "Run all").click();
  await output(page, "answer.js").getByText("Stale").waitFor({ state: "detached" });

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export as Srcbook").click()]);
  const exported = readFileSync(await download.path(), "utf8");
  await button(page, "Delete the notebook").click();
  await button(page.getByRole("dialog"), "Delete the notebook").click();
  await page.getByText("No notebooks yet").waitFor();
  const buffer = Buffer.from(`\ufeff${exported.replaceAll("\n", "\r\n")}`, "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "a.src.md", mimeType: "text/markdown", buffer });
  await cell(page, "answer.js").getByText("export default 6 * 7").waitFor();
});

test("nothing typed is lost to an agent's edit, a deletion, a failed save or a reload", async (t) => {
  const site = new Console(t);
  const notebookId = await site.exec(`
    const { id: notebookId } = await tb.notebook.document.create({ title: "Shared" });
    await tb.notebook.cell.add({ notebookId, kind: "code", filename: "a.js", content: "// first" });
    return notebookId;`);
  const agent = (operation, rest = {}) =>
    site.exec(`return tb.notebook.cell.${operation}(${JSON.stringify({ notebookId, cellId: "a.js", ...rest })})`);
  const stored = async () => (await agent("get")).content;
  const page = await site.open(`/notebooks/${notebookId}`);
  const editor = cell(page, "a.js").getByRole("textbox");
  async function append(text) {
    await editor.press("Control+End");
    await page.keyboard.insertText(text);
    await page.getByText("Not saved yet").waitFor();
  }

  await editor.press("Control+z");
  await agent("update", { content: "// second" });
  await editor.getByText("// second").waitFor();
  await append(" mine");
  await agent("update", { content: "// theirs" });
  await page.getByRole("alert").getByText("// theirs").waitFor();
  await site.looksRight("notebook-conflict");
  await button(page, "Run all").click();
  await page.getByText("Nothing was run").waitFor();
  assert.equal(await stored(), "// theirs");
  await button(page, "Keep both").click();
  await saved(page);
  assert.equal(await stored(), "// second mine\n\n// theirs");

  await page.route("**/notebook.cell.update", (route) => route.abort());
  await append(" offline");
  await page.keyboard.press("Control+s");
  await cell(page, "a.js").getByText("The server cannot be reached").waitFor();
  await page.reload();
  await editor.getByText("offline").waitFor();
  await page.unrouteAll();
  await editor.press("Control+s");
  await saved(page);
  assert.match(await stored(), /theirs offline$/);

  await append(" orphan");
  await agent("delete");
  await button(page, "Add it back").click();
  await editor.getByText("orphan").waitFor();
  assert.match(await stored(), /offline orphan$/);
});

test("a viewer who has not signed in reads and runs, and changes nothing", async (t) => {
  const site = new Console(t);
  await tell(site, "50-notebooks");
  let page = await site.open("/notebooks");
  await page.getByRole("link", { name: "Choosing a batch size" }).waitFor();
  await site.looksRight("notebooks");
  await page.getByRole("link", { name: "Choosing a batch size" }).click();
  await output(page, "compare.ts").getByText("48.0 s").waitFor();
  await site.looksRight("notebook");

  await site.exec(
    `await tb.board.task.claim({ key: "a", title: "Fresh" }); await tb.board.task.progress({ ref: "a", percent: 5 });`,
  );
  page = await site.open(new URL(page.url()).pathname, { signedIn: false });
  await button(cell(page, "left.ts"), "Run").click();
  await output(page, "left.ts").getByText("Fresh: 5%").waitFor();
  assert.equal(await page.getByRole("button", { name: /Add a|Move|Delete the cell/ }).count(), 0);
  await page.reload();
  await output(page, "left.ts").getByText("[]").waitFor();
});
