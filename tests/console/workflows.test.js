import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Console, MARKUP, test } from "./support/console.js";

const button = (within, name) => within.getByRole("button", { name, exact: true });
const step = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);

/** Gives the project the agent ann, whose model says "Tides ", and the rest only when it is let go on. */
async function hireAnn(app) {
  let goOn;
  const mayGoOn = new Promise((resolve) => (goOn = resolve));
  const piece = (delta, finish_reason) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  const server = createServer(async (request, response) => {
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(piece({ content: "Tides " }));
    await mayGoOn;
    response.end(`${piece({ content: `turn. ${MARKUP}` }, "stop")}data: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  app.home.atEnd(() => server.close().closeAllConnections());
  await app.home.run("provider", "add", "fake", "--base-url", `http://127.0.0.1:${server.address().port}/v1`);
  await app.exec(`await tb.agent.create({ name: "ann", model: "fake:m", prompt: "Write." })`);
  return goOn;
}

test("a workflow is drawn, run, watched through a reload, and let through its gate", async (t) => {
  const app = new Console(t);
  const goOn = await hireAnn(app);
  const page = await app.open("/workflows");
  await button(page, "New workflow").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.keyboard.press("Enter");

  const [palette, problems] = [
    page.getByRole("group", { name: "Add a step" }),
    page.getByRole("region", { name: "To mend" }),
  ];
  await button(palette, "Agent").click();
  await problems.getByText(/needs.*agent/).waitFor();
  assert.equal(await problems.getByRole("button").count(), 1);
  assert.ok(await button(page, "Run").isDisabled());
  await page.getByRole("combobox", { name: "Agent" }).selectOption("ann");
  await page.getByLabel("Duty").fill(MARKUP);
  await button(palette, "Script").click();
  await page.getByRole("textbox", { name: "Code" }).fill(`return "1. " + input`);
  await button(palette, "Note").click();
  await step(page, "note").press("Delete");
  await step(page, "note").waitFor({ state: "detached" });
  await step(page, "script").press("Enter");
  await step(page, "script").press("Delete");
  await step(page, "script").waitFor({ state: "detached" });
  await page.keyboard.press("Control+z");
  await step(page, "script").press("Enter");
  await button(palette, "Human gate").click();
  await page.getByLabel("Label").fill(MARKUP);
  await page.getByLabel("Question").fill(MARKUP);
  await button(page, "Remove output").click();
  await problems.waitFor();
  await button(page, "Arrange").click();
  await step(page, "gate").locator(".source").dragTo(step(page, "output").locator(".target"), { steps: 5 });
  await problems.waitFor({ state: "detached" });
  await button(page, "Arrange").click();
  await app.showsMarkupAsText(step(page, "gate"));
  await app.looksRight("workflow-editor");

  await page.getByRole("link", { name: "Back" }).click();
  await page.locator(".card").click();
  await page.getByText("Not saved").waitFor();
  await button(page, "Run").click();
  await page.getByLabel("Input").fill(MARKUP);
  await button(page, "Start").click();

  await step(page, "agent").getByText("Running").waitFor();
  await page.reload();
  await page.getByRole("region", { name: "agent" }).getByText("Tides", { exact: true }).waitFor();
  goOn();
  await step(page, "gate").getByText("Needs you").waitFor();
  assert.equal(await page.getByLabel("What goes on").inputValue(), `1. Tides turn. ${MARKUP}`);
  await app.looksRight("workflow-run");
  await page.getByLabel("What goes on").fill(`Edited ${MARKUP}`);
  await button(page, "Approve").click();
  await app.showsMarkupAsText(page.getByRole("region", { name: "output" }));

  const archive = await app.exec(
    `return tb.workflow.run.get({ runId: "${new URL(page.url()).pathname.split("/").at(-1)}" })`,
  );
  assert.deepEqual([archive.run.status, archive.output], ["done", `Edited ${MARKUP}`]);
  assert.deepEqual(
    archive.graph.edges.map(({ from, to }) => `${from}>${to}`),
    ["entry>agent", "agent>script", "script>gate", "gate>output"],
  );
});

test("an edit outlasts someone else's, and a failed run says why and is resumed", async (t) => {
  const app = new Console(t);
  const graph = `nodes: [{ id: "in", kind: "entry", text: "x" }, { id: "out", kind: "output" }, { id: "try", kind: "script",
    code: "if (!(await tb.thought.session.list()).sessions.length) throw new Error('Think first')" }],
    edges: [{ from: "in", to: "try" }, { from: "try", to: "out" }]`;
  const { id } = await app.exec(`return tb.workflow.create({ name: "flaky", ${graph} })`);
  const page = await app.open(`/workflows/${id}?step=in`);
  await page.getByLabel("Label").fill("Mine");
  await app.exec(`await tb.workflow.update({ workflow: "flaky", name: "theirs" })`);
  await page.getByText("Someone has changed this workflow").waitFor();
  await button(page, "Save").click();
  await page.getByText("Not saved").waitFor({ state: "detached" });
  await page.reload();
  await step(page, "in").getByText("Mine").waitFor();

  await button(page, "Run").click();
  await button(page, "Start").click();
  await page.getByRole("alert").getByText("Think first").waitFor();
  await app.exec(`await tb.thought.forward({ content: "There." })`);
  await button(page, "Resume").click();
  await step(page, "out").getByText("Done").waitFor();
  await page.getByRole("link", { name: "Back" }).click();
  await page.getByRole("region", { name: "Runs" }).getByText("Done").waitFor();
});

test("a schedule is made, run, changed, paused and deleted", async (t) => {
  const app = new Console(t);
  (await hireAnn(app))();
  const page = await app.open("/schedules");
  await button(page, "New schedule").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("What runs").selectOption("Agent: ann");
  await page.getByLabel("Prompt", { exact: true }).fill(MARKUP);
  await page.getByLabel("Interval", { exact: true }).fill(MARKUP);
  await button(page, "Save").click();
  await page.getByRole("alert").waitFor();
  await app.looksRight("schedule-form");
  await page.getByLabel("Interval", { exact: true }).fill("12h");
  await button(page, "Save").click();

  await button(page, "Run now").click();
  await app.showsMarkupAsText(page.getByRole("listitem").filter({ hasText: "Tides turn." }));
  await app.looksRight("schedules");

  await button(page, "Edit").click();
  await page.getByRole("combobox", { name: "When" }).selectOption("cron");
  await page.getByLabel("Time zone").fill("Asia/Shanghai");
  await button(page, "Save").click();
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const [{ cron, every, timeZone, status }] = (await app.exec("return tb.schedule.list()")).schedules;
  assert.deepEqual(
    { cron, every, timeZone, status },
    { cron: "0 9 * * MON-FRI", every: null, timeZone: "Asia/Shanghai", status: "paused" },
  );

  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByText("Nothing is scheduled").waitFor();
});
