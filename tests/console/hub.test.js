import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../mcp/support/paths.js";
import { Console, MARKUP, test } from "./support/console.js";

const demo = readFileSync(join(root, "examples/demo/10-hub.js"), "utf8");
const region = (page, name) => page.getByRole("region", { name, exact: true });
const tab = (page, name) => page.locator(".tabs").getByRole("link", { name }).click();

test("a viewer with no persona sees a team's problems, reviews, consensus and channels", async (t) => {
  const ui = new Console(t);
  const page = await ui.open("/hub", { signedIn: false });
  await page.getByText("No problems yet").waitFor();
  const workspaceId = await ui.exec(demo);
  await region(page, "Resolved").getByText("Load line items in batches").waitFor();
  await region(page, "Closed").getByText("Export from a read replica").waitFor();
  await region(page, "In progress").getByText("builder").waitFor();
  const blocked = region(page, "Open").getByRole("button", { name: "Load-test" });
  await blocked.getByText("Waits for 2").waitFor();
  await ui.looksRight("hub");

  await blocked.click();
  await region(page, "Problem").getByRole("button", { name: "Load line items in batches" }).click();
  await region(page, "Problem").getByText("It now pages by").waitFor();
  await ui.looksRight("hub-problem");
  await region(page, "Problem").getByRole("button", { name: "1,000 orders at a time" }).click();
  await page.reload();
  await region(page, "Proposal")
    .getByRole("article")
    .filter({ hasText: "Paging by offset" })
    .getByText("Superseded")
    .waitFor();

  await tab(page, "Proposals");
  await page.getByRole("button", { name: "1,000 orders at a time" }).click();
  await page.getByText("Ready to merge").waitFor();
  await page.getByText("Make the page size a setting.").waitFor();
  await ui.looksRight("hub-proposals");

  await tab(page, "Dependencies");
  await page.locator(".react-flow__edge").nth(6).waitFor({ state: "attached" });
  assert.equal(await page.locator(".hub-blocks").count(), 3);
  await ui.looksRight("hub-dependencies");

  await tab(page, "Channels");
  await page.getByRole("log").getByRole("table").waitFor();
  await ui.exec(`const [{ id }] = (await tb.hub.problem.list({ workspaceId: "${workspaceId}" })).problems;
    const [{ agentId }] = (await tb.hub.workspace.members({ workspaceId: "${workspaceId}" })).members;
    await tb.hub.channel.post({ problemId: id, agentId, content: "Agreed. Go ahead." })`);
  await page.getByRole("log").getByRole("article").nth(4).getByText("Go ahead.").waitFor();
  await ui.looksRight("hub-channels");

  await tab(page, "Members");
  await page.getByText("Coordinator").waitFor();
  await ui.looksRight("hub-members");
  await tab(page, "Consensus");
  await page.getByText("Fix the queries, and add no replica").waitFor();
  await ui.looksRight("hub-consensus");
  await page.getByRole("link", { name: "Thought #" }).click();
  await page.getByRole("region", { name: "Finding" }).locator(".markdown").getByText("88% of the run").waitFor();
});

test("markup stays text throughout the hub, which also speaks Chinese", async (t) => {
  const ui = new Console(t);
  await ui.exec(`const text = ${JSON.stringify(MARKUP)};
    const { agent, workspace, problem, proposal, consensus, channel } = tb.hub;
    const { id: agentId } = await agent.register({ name: text });
    const { id: workspaceId } = await workspace.create({ name: text, description: text, agentId });
    const other = await agent.register({ name: "other", workspaceId });
    const { id: problemId, thoughtId } = await problem.create({ title: text, description: text, workspaceId, agentId });
    await problem.create({ title: text, dependsOn: [problemId], workspaceId, agentId });
    await problem.update({ problemId, comment: text, agentId });
    await channel.post({ problemId, content: text, agentId });
    await consensus.create({ decision: text, rationale: text, thoughtRef: thoughtId, problemId, agentId });
    const { id: proposalId } = await proposal.create({ problemId, summary: text, description: text, sourceBranch: text, agentId });
    await proposal.review({ proposalId, status: "approved", comment: text, agentId: other.id });
    await proposal.merge({ proposalId, message: text, agentId });`);
  const page = await ui.open("/hub", { locale: "zh-CN" });
  await region(page, "已解决").getByRole("button").click();
  await ui.showsMarkupAsText(region(page, "问题").getByRole("log").nth(1));
  await ui.looksRight("hub-markup");
  await region(page, "问题").getByRole("button", { name: "已合并" }).click();
  await ui.showsMarkupAsText(page.locator(".hub-review"));
  const parts = { 依赖关系: ".graph", 提案: ".list", 共识: ".hub-marker", 频道: "[role=log]", 成员: ".grid" };
  for (const [name, part] of Object.entries(parts)) {
    await tab(page, name);
    await ui.showsMarkupAsText(page.locator(`.page-body ${part}`));
  }
});
