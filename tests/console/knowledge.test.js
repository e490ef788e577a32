import assert from "node:assert/strict";
import { Console, MARKUP, test } from "./support/console.js";
import { tell } from "./support/stories.js";

const nodes = (page) => page.locator(".knowledge-node");
const node = (page, title) => nodes(page).filter({ hasText: title });
const drawn = (page, count) =>
  page.waitForFunction((count) => document.querySelectorAll(".knowledge-node").length === count, count);

test("the graph is searched, opened, expanded and filtered, and follows agents", async (t) => {
  const site = new Console(t);
  const page = await site.open("/knowledge");
  await page.getByText("Nothing is known yet").waitFor();
  await tell(site, "40-knowledge");
  await page.getByText("14 entities · 14 relations").waitFor();
  await drawn(page, 14);
  await site.looksRight("knowledge");

  await page.getByRole("searchbox").fill("peaks");
  await page
    .getByRole("region", { name: "Best matches" })
    .getByRole("button", { name: /Whole file in memory.*1.4 GB/ })
    .click();
  await drawn(page, 3);
  const panel = page.getByRole("region", { name: "Details" });
  await node(page, "Order export").press("Enter");
  await panel.getByText("Batching brought it down").waitFor();
  await panel.getByRole("button", { name: "Add its neighbours" }).click();
  await drawn(page, 10);
  await node(page, "One query per order").click();
  await panel.getByText("It takes 43 s").waitFor();
  await node(page, "One query per order").click();
  await drawn(page, 11);
  await node(page, "Order export").click();
  await site.looksRight("knowledge-entity");
  await page.getByRole("group", { name: "Types that are drawn" }).getByRole("button", { name: "Table" }).click();
  await drawn(page, 8);
  await page.reload();
  await drawn(page, 8);

  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Type", { exact: true }).selectOption("Decision");
  await page.waitForFunction(() => document.querySelectorAll(".knowledge-result").length === 1);

  await panel.getByRole("button", { name: "Add an observation" }).click();
  await page.getByRole("dialog").getByRole("textbox").fill(MARKUP);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await site.showsMarkupAsText(panel.getByRole("listitem"));
  await site.exec(`
    const text = ${JSON.stringify(MARKUP)}, type = text.replace(":", "");
    const { ref } = await tb.knowledge.entity.create({ type, id: text, name: text, label: text, content: text, createdBy: text });
    await tb.knowledge.relation.create({ source: ref, target: "order-export", type: text });`);
  await node(page, "<marquee>").press("Enter");
  await site.showsMarkupAsText(panel.getByRole("heading"));
  await site.looksRight("knowledge-markup");
  await site.exec(`await tb.knowledge.entity.delete({ id: ${JSON.stringify(MARKUP)} })`);
  await drawn(page, 8);
});

test("a node with very many neighbours is drawn a few at a time, up to a limit", async (t) => {
  const site = new Console(t);
  await site.exec(`
    const { ref: source } = await tb.knowledge.entity.create({ type: "Hub", id: "hub" });
    for (let n = 0; n < 320; n++) {
      const { ref: target } = await tb.knowledge.entity.create({ type: "Leaf", name: "leaf " + n });
      await tb.knowledge.relation.create({ source, target, type: "HAS" });
    }`);
  const hub = "entity:Hub:hub";
  const page = await site.open(`/knowledge?start=${hub}&node=${hub}`, { signedIn: false });
  await drawn(page, 26);
  const expand = page.getByRole("button", { name: "Add its neighbours" });
  await expand.click();
  await drawn(page, 51);
  await site.looksRight("knowledge-hub");
  await page.goto(`/knowledge?${new URLSearchParams({ start: hub, node: hub, open: Array(20).fill(hub).join("\n") })}`);
  await page.getByText("At most 300 nodes").waitFor();
  await drawn(page, 300);
  assert.ok(await expand.isDisabled());
});
