import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { guest, root } from "../mcp/support/paths.js";
import { scripted } from "../mcp/support/upstream.js";
import { Console, MARKUP, test } from "./support/console.js";

const button = (within, name) => within.getByRole("button", { name, exact: true });

test("an operation is found, read, and tried in the playground", async (t) => {
  const app = new Console(t);
  let page = await app.open("/catalog");
  await page.getByRole("searchbox").fill(MARKUP);
  await page.getByRole("searchbox").fill("revise a thought");
  await page.locator(".list > :first-child", { hasText: "thought.revision" }).click();
  await page.reload();
  const panel = page.getByRole("region", { name: "thought.revision" });
  await panel.getByText("content: string").first().waitFor();
  await app.looksRight("catalog");

  await button(panel, "Try it").click();
  const editor = page.getByRole("textbox", { name: "Script" });
  assert.match(await editor.textContent(), /^return await tb\.thought\.revision\(\{/);
  const writing = `const text = ${JSON.stringify(MARKUP)}; console.log(text); return (await tb.thought.forward({ content: text })).content`;
  await editor.fill(writing);
  await page.reload();
  await editor.press("Control+Enter");
  await page.getByRole("link", { name: "Its session" }).waitFor();
  await app.showsMarkupAsText(page.locator(".code").last());
  await app.looksRight("playground");

  await editor.fill("for (;;);");
  await button(page, "Run").click();
  await button(page, "Stop").click();
  await page.getByText("Stopped.").waitFor();

  page = await app.open("/catalog/playground", { signedIn: false });
  await button(page, "Run").click();
  await page.getByText("Sessions: 1").waitFor();
  await page.getByRole("textbox", { name: "Script" }).fill(writing);
  await button(page, "Run").click();
  await page.getByRole("alert").getByText("needs the role").waitFor();
});

test("a plugin shows its publisher, its permissions, and what another process refused it", async (t) => {
  const app = new Console(t);
  const [{ home }, weather] = [app, join(root, "plugins/weather")];
  const manifest = readFileSync(join(weather, "plugin.toml"), "utf8").replace(
    /^description = .*/m,
    `description = '${MARKUP}'`,
  );
  writeFileSync(join(home.folder, "plugin.toml"), manifest);
  await home.run("plugin", "pack", guest("weather"), "--wit", join(weather, "wit"), "-o", "weather.wasm");
  const [key] = /ed25519:\w+/.exec(await home.run("key", "new", "release"));
  await home.run("plugin", "sign", "weather.wasm", "--key", "release");
  await home.run("trust", "add", "acme", key);
  await home.run("plugin", "install", "weather.wasm", "--yes");
  await home.run("plugin", "set", "weather", "geocoding-url", "http://127.0.0.1:9");
  await home.run("plugin", "deny", "weather", "--network", "http://127.0.0.1:9");

  const page = await app.open("/catalog/plugins/weather", { signedIn: false });
  const panel = page.getByRole("region", { name: "weather" });
  await app.showsMarkupAsText(panel);
  for (const fact of ["acme", "Signed", key]) await panel.getByText(fact, { exact: true }).waitFor();
  assert.deepEqual(await panel.getByRole("listitem").allTextContents(), [
    "Reach https://api.open-meteo.comGranted",
    "Reach http://127.0.0.1:9Withheld",
  ]);

  const refused = `for (let i = 0; i < 30; i++) await tb.weather.getCurrent({ city: "Oslo" }).catch(() => {})`;
  await app.exec(refused, "--project", "other", "--as", "elsewhere");
  await app.exec(refused, "--as", "scout");
  await page.getByText("10 denials").waitFor();
  assert.match(
    await panel.getByRole("listitem").last().textContent(),
    /^weather\.getCurrent.*scout.*may not reach http:\/\/127/,
  );
  await app.looksRight("plugins");

  await home.run("trust", "revoke", "acme");
  await panel.getByText("Revoked key", { exact: true }).waitFor();
});

test("the operator adds, disables and reconnects an upstream server, and a viewer only sees its state", async (t) => {
  const app = new Console(t);
  const server = scripted(app.home);
  let page = await app.open("/catalog/upstream");
  await button(page, "Add a server").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("Program", { exact: true }).fill(process.execPath);
  await page.getByLabel("Arguments").fill([...server.command.slice(2), MARKUP].join("\n"));
  await page.getByLabel("Variables").fill("\nAPI_TOKEN");
  await button(page, "Connect and add").click();
  await page.getByText("Line 2 must be written as NAME=value").waitFor();
  await page.getByLabel("Variables").fill("API_TOKEN=hunter2-hunter2");
  await button(page, "Connect and add").click();
  await page.getByRole("alert").getByText(/name/).waitFor();
  await app.looksRight("upstream-add");
  await page.getByLabel("Name").fill("tools");
  await button(page, "Connect and add").click();

  const card = page.getByRole("article", { name: "tools" });
  await card.getByText("Starts on first use").waitFor();
  await app.showsMarkupAsText(card);
  const headers = { authorization: `Bearer ${(await app.server.consoleLink).hash.split("=")[1]}` };
  const call = (tool) => page.request.post(`/api/call/mcp.tools.${tool}`, { headers, data: {} });
  assert.ok((await call("echo")).ok());
  await card.getByText("Connected").waitFor();
  await call("crash");
  await card.getByRole("alert").getByText("out of cheese").waitFor();
  assert.doesNotMatch(await card.textContent(), /hunter2/);
  await app.looksRight("upstream");

  await button(card, "Reconnect").click();
  await card.getByText("Starts on first use").waitFor();
  await button(card, "Disable").click();
  await card.getByText("Disabled").waitFor();
  assert.equal((await call("echo")).status(), 404);

  page = await app.open("/catalog/upstream", { signedIn: false });
  assert.ok(await button(page, "Enable").isDisabled());
  assert.doesNotMatch(await page.getByRole("article").textContent(), /marquee/);
});
