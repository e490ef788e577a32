import assert from "node:assert/strict";
import { Console, MARKUP, test } from "./support/console.js";
import { tell } from "./support/stories.js";

test("a recall says why each memory matched, and memories are stored, filtered and forgotten", async (t) => {
  const site = new Console(t);
  const page = await site.open("/memory");
  const memory = (text) => page.getByRole("article").filter({ has: page.locator(".memory-value", { hasText: text }) });
  await page.getByText("No memories here").waitFor();
  await page.getByText("No embedding model is set").waitFor();
  await tell(site, "40-knowledge");
  await memory("Staging has only").waitFor();
  await site.looksRight("memory");

  await page.getByRole("searchbox").fill("why is the order export slow?");
  const best = memory("one query per order");
  const why = best.getByRole("group", { name: "Why it matched" });
  await why.getByRole("link", { name: "Order export" }).waitFor();
  assert.deepEqual(await best.locator("mark").allTextContents(), ["order", "export", "slow", "order"]);
  await memory("Gift orders").getByText("still slow for December").waitFor();
  await site.looksRight("memory-recall");
  const [explained, plain] = await site.exec(`
    const now = (await tb.memory.list({})).memories[0].at;
    const recall = async (explain) => (await tb.memory.recall({ query: "why is the order export slow today?", now, explain })).memories;
    return [await recall(true), await recall(false)];`);
  assert.deepEqual(
    plain,
    explained.map((hit) => ({ ...hit, parts: null })),
  );
  for (const { score, parts } of explained) {
    assert.ok(Math.abs(Object.values(parts).reduce((sum, part) => sum + part) - score) < 0.001);
    assert.ok(parts.date > 0 && parts.meaning === 0);
  }

  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("Any of these tags").fill("constraint");
  await best.waitFor({ state: "detached" });
  await memory("never reorder").waitFor();
  await page.getByLabel("Any of these tags").fill("");

  await page.getByRole("button", { name: "Store a memory" }).click();
  const form = page.getByRole("dialog");
  for (const label of ["What to remember", "When it should come back", "Tags", "Session"])
    await form.getByLabel(label).fill(MARKUP);
  await form.getByRole("button", { name: "Store", exact: true }).click();
  await page.getByRole("searchbox").fill(MARKUP);
  await memory("<marquee>m</marquee>").locator("mark").first().waitFor();
  await site.showsMarkupAsText();
  await site.looksRight("memory-markup");
  await memory("<marquee>").getByRole("button", { name: "Forget" }).click();
  await form.getByRole("button", { name: "Forget" }).click();
  await page.getByText("Nothing comes to mind").waitFor();

  // Signing in hides what agents without a token keep to themselves.
  await page.getByRole("searchbox").fill("");
  await site.exec(`await tb.memory.store({ value: "Only on the command line" })`);
  await page.getByRole("button", { name: "Look at theirs" }).waitFor();
  await best.waitFor();
  assert.equal(await memory("Only on the command line").count(), 0);
  await page.getByRole("button", { name: "Look at theirs" }).click();
  await memory("Only on the command line").waitFor();
  assert.equal(await page.getByRole("button", { name: "Forget" }).count(), 0);
});
