import assert from "node:assert/strict";
import { Console, MARKUP, test } from "./support/console.js";

const think = (content) => `tb.thought.forward({ content: ${JSON.stringify(content)} })`;
const write = `tb.files.write({ path: "/project/deploy.toml", content: "export_workers = 8\\n" })`;

/** Makes a call, and gives its error's message, or "passed". */
const attempt = (app, call, ...args) =>
  app.exec(`return ${call}.then(() => "passed", (error) => error.message)`, "--as", "builder", ...args);

test("the operator sets a rule, sees requests arrive, and decides them", async (t) => {
  const app = new Console(t);
  const page = await app.open("/approvals");
  const [dialog, cards] = [page.getByRole("dialog"), page.getByRole("article")];
  const count = page.getByRole("navigation", { name: "Views" }).getByTitle("Waiting for your decision");
  await page.getByRole("link", { name: "See the rules" }).click();
  await page.getByRole("button", { name: "Add a rule" }).click();
  await dialog.getByLabel("Operations").fill("thought.*, files.write vars.set vars.sett");
  await dialog.getByLabel("Token").fill("nobody");
  await page.keyboard.press("Enter");
  await dialog.getByText("no token has that name").waitFor();
  await dialog.getByLabel("Token").fill("");
  await page.keyboard.press("Enter");
  await page.getByRole("row", { name: /thought\.\* Every caller 1 day/ }).waitFor();
  await page.getByRole("row", { name: /vars\.sett Holds nothing.*mean `vars\.set`/ }).waitFor();
  await app.looksRight("approvals-rules");

  await page.getByRole("link", { name: "Pending" }).click();
  await attempt(app, write);
  await attempt(app, think(`${MARKUP}\u202e`), "--project", "other");
  const exact = `{"name":"order","value":{"id":18446744073709551617,"skus":["A-1","B-2"]}}`;
  await assert.rejects(app.home.run("call", "vars.set", exact, "--as", "planner"), /approval-required/);
  await count.getByText("3").waitFor();
  await cards.getByText("18446744073709551617").waitFor();
  await cards.getByText("\\u202e").waitFor();
  await app.showsMarkupAsText();
  await app.looksRight("approvals-pending");

  await cards.filter({ hasText: "files.write" }).getByRole("button", { name: "Deny" }).click();
  await dialog.getByLabel("Reason").fill(MARKUP);
  await app.looksRight("approvals-deny");
  await page.keyboard.press("Enter");
  await count.getByText("2").waitFor();
  assert.ok((await attempt(app, write)).endsWith(MARKUP));
  await cards.filter({ hasText: "thought.forward" }).getByRole("button", { name: "Approve" }).click();
  await dialog.getByRole("button", { name: "Approve" }).click();
  await count.getByText("1").waitFor();
  assert.equal(await attempt(app, think(`${MARKUP}\u202e`), "--project", "other"), "passed");

  await page.getByRole("link", { name: "History" }).click();
  await cards.filter({ hasText: "thought.forward" }).locator("header").getByText("Used").waitFor();
  await app.showsMarkupAsText(cards.filter({ hasText: "Denied" }));
  await app.looksRight("approvals-history");

  await attempt(app, think(`${"long ".repeat(2000)}the very end`));
  await page.getByRole("link", { name: "Pending" }).click();
  await cards.filter({ hasText: "thought.forward" }).getByRole("button", { name: "Approve" }).click();
  await dialog.getByText("the very end").waitFor();
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Rules" }).click();
  await page.getByRole("row", { name: "files.write" }).getByRole("button").click();
  await dialog.getByRole("button", { name: "Lift the rule" }).click();
  await page.getByRole("row", { name: "files.write" }).waitFor({ state: "detached" });
  assert.doesNotMatch(await app.home.run("approvals", "rules"), /files\.write/);
});

test("only the operator sees requests, and only the operator's reads pass a rule", async (t) => {
  const app = new Console(t);
  await app.home.run("approvals", "require", "vars.*");
  await attempt(app, `tb.vars.set({ name: "a", value: "private" })`);
  let page = await app.open("/approvals", { signedIn: false });
  await page.getByText("Only the operator sees and decides requests").waitFor();

  const token = new URLSearchParams((await app.server.consoleLink).hash.slice(1)).get("token");
  const ask = async (path, body, headers = { authorization: `Bearer ${token}` }) =>
    (await fetch(new URL(path, app.server.url), { method: body && "POST", body, headers })).text();
  assert.match(await ask("/api/approvals", undefined, {}), /only the operator/);
  assert.match(await ask("/api/call/vars.list", "{}", {}), /needs a person's approval; sign in/);
  assert.doesNotMatch(await ask("/api/call/vars.list", "{}"), /error/);
  assert.match(await ask("/api/call/vars.delete", `{"name":"a"}`), /approval-required/);

  page = await app.open("/approvals", { locale: "zh-CN" });
  await page.getByRole("article").filter({ hasText: "private" }).getByRole("button", { name: "批准" }).waitFor();
  await app.looksRight("approvals-zh");
});
