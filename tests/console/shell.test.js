// What every view stands in: signing in, the navigation, languages, themes, the connection and the manual.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../mcp/support/paths.js";
import { createToken } from "../mcp/support/tokens.js";
import { Console, MARKUP, test } from "./support/console.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true });
const createWorkflow = (name) => `await tb.workflow.create({ name: ${JSON.stringify(name)}, nodes: [], edges: [] })`;

test("a viewer looks, signs in with the link, and signs out", async (t) => {
  const app = new Console(t);
  const page = await app.open("/workflows", { signedIn: false });
  assert.ok(await button(page, "New workflow").isDisabled());

  await button(page, "Sign in").click();
  await page.getByLabel("Token or sign-in link").fill(MARKUP);
  await page.keyboard.press("Enter");
  await page.getByText("does not know that token").waitFor();
  await app.looksRight("sign-in");
  await page.getByLabel("Token or sign-in link").fill(String(await app.server.consoleLink));
  await page.keyboard.press("Enter");
  await button(page, "Sign out").waitFor();
  assert.ok(await button(page, "New workflow").isEnabled());

  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
  await page.goto(String(await app.server.consoleLink));
  await button(page, "Sign out").waitFor();
  await page.waitForURL("/sessions");
});

test("once tokens exist a viewer needs one, and loses the page with it", async (t) => {
  const app = new Console(t);
  await app.exec(createWorkflow("Private"));
  const page = await app.open("/workflows", { signedIn: false });
  await heading(page, "Private").waitFor();
  const token = await createToken(app.home, "ada", "--role", "agent");
  await page.getByLabel("Token or sign-in link").fill(token);
  assert.equal(await page.getByText("Private").count(), 0);
  await page.keyboard.press("Enter");
  await heading(page, "Private").waitFor();

  await app.home.run("token", "revoke", "ada");
  await page.getByLabel("Token or sign-in link").waitFor();
  assert.equal(await page.getByText("Private").count(), 0);
});

test("the page catches up by itself after the server was killed", async (t) => {
  const app = new Console(t);
  await app.exec(createWorkflow("Before"));
  const page = await app.open("/workflows", { signedIn: false });
  await heading(page, "Before").waitFor();
  await app.restart(async () => {
    await page.getByText("The server cannot be reached").waitFor();
    await heading(page, "Before").waitFor();
    await app.exec(createWorkflow("Meanwhile"));
  });
  await page.getByRole("status").getByText("Live").waitFor();
  await app.exec(createWorkflow("After"));
  await heading(page, "After").waitFor();
  assert.deepEqual(await page.locator(".card h2").allTextContents(), ["After", "Meanwhile", "Before"]);
});

test("a restart says that it has signed the operator out", async (t) => {
  const app = new Console(t);
  const page = await app.open("/workflows");
  await button(page, "Sign out").waitFor();
  await app.restart();
  await page.getByRole("alert").getByText("You were signed out").waitFor();
  await button(page, "Just look").click();
  await page.getByText("You were signed out").waitFor({ state: "detached" });
  await button(page, "Sign in").waitFor();
});

test("a reserved store is not offered as a project, and its address has a way back", async (t) => {
  const app = new Console(t);
  await app.exec(createWorkflow("Hidden"), "--project", "_shared-usage");
  const page = await app.open("/workflows?project=_shared-usage");
  await page.getByRole("link", { name: "Go to the usual project" }).click();
  await page.getByLabel("Project").waitFor();
  assert.deepEqual(await page.getByLabel("Project").getByRole("option").allTextContents(), ["_default"]);
});

test("what is being written outlasts a stray Escape, and a look at another view", async (t) => {
  const app = new Console(t);
  const page = await app.open("/agents");
  await button(page, "New agent").click();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Be brief.");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").getByText("Press Escape again").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await app.exec(`await tb.agent.create({ name: "ann", model: "absent:m", prompt: "Write." })`);
  await page.locator(".card").click();
  await page.getByLabel("Message ann").fill("Half a thought");
  await page.getByRole("link", { name: "Board" }).click();
  await heading(page, "Board").waitFor();
  await page.goBack();
  await page.getByLabel("Message ann").press("Enter");
  await page.getByRole("log").getByText("Half a thought").waitFor();
  await page.getByRole("link", { name: "Add a provider" }).click();
  await page.waitForURL("/agents/providers");
});

test("the project stays in the address", async (t) => {
  const app = new Console(t);
  await app.exec(createWorkflow("In the blog"), "--project", "blog");
  const page = await app.open("/workflows");
  await page.getByText("No workflows yet").waitFor();
  await page.getByLabel("Project").selectOption("blog");
  await heading(page, "In the blog").click();
  await page.waitForURL(/\/workflows\/.+\?project=blog$/);
  await page.reload();
  await heading(page, "In the blog").waitFor();
});

test("every view has an address, a place in the navigation and an empty state, in both languages", async (t) => {
  const app = new Console(t);
  const views = readdirSync(join(root, "host/console/src/views"));
  for (const [locale, script] of [
    ["en-GB", /^[ -~]+$/],
    ["zh-CN", /\p{Script=Han}/u],
  ]) {
    const page = await app.open("/", { locale });
    for (const view of views) {
      const link = page.locator(`.sidebar nav a[href="/${view}"]`);
      assert.match(await link.textContent(), script);
      await link.click();
      // These two are never empty.
      const shown = { catalog: ".list", docs: "article" }[view];
      await page
        .locator(`main ${shown ?? ".empty .prose"}`)
        .first()
        .waitFor();
      if (!shown) assert.match(await page.locator("main .empty h2").first().textContent(), script, view);
      assert.equal(await page.getByRole("alert").count(), 0, view);
    }
  }
  await button(app.page, "Switch to English").click();
  await app.page.getByRole("link", { name: "Workflows", exact: true }).first().waitFor();
});

test("the keyboard reaches a view, a theme is kept, and a narrow window has a menu", async (t) => {
  const page = await new Console(t).open("/schedules");
  await heading(page, "Schedules").waitFor();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("provider");
  await page.keyboard.press("Enter");
  await page.waitForURL("/agents/providers");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("work");
  await page.keyboard.press("Enter");
  await heading(page, "Workflows").waitFor();

  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await ground();
  await button(page, "Theme: as the system").click();
  await button(page, "Theme: light").click();
  await page.reload();
  await button(page, "Theme: dark").waitFor();
  assert.notEqual(await ground(), light);

  await page.setViewportSize({ width: 400, height: 800 });
  await button(page, "Menu").click();
  await page.getByRole("link", { name: "Manual" }).click();
  await page.getByRole("navigation", { name: "Views" }).waitFor({ state: "hidden" });
});

test("the manual's links lead to its pages, and Chromium finds the app fit to install", async (t) => {
  const app = new Console(t);
  const page = await app.open("/docs", { signedIn: false });
  await page.getByRole("link", { name: "The console" }).click();
  await heading(page, "Signing in").waitFor();
  await page.reload();
  await heading(page, "Signing in").waitFor();
  await app.looksRight("manual");

  const devtools = await app.context.newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  assert.deepEqual([errors, JSON.parse(data).display], [[], "standalone"]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // Playwright's tabs are all private ones.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
});
