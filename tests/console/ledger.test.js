import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../mcp/support/paths.js";
import { bearer, createToken } from "../mcp/support/tokens.js";
import { Console, MARKUP, test } from "./support/console.js";

const demo = readFileSync(join(root, "examples/demo/10-hub.js"), "utf8");
const rows = (page) => page.locator(".ledger-list > a");
const region = (page, name) => page.getByRole("region", { name });
const hasRows = (page, count) =>
  page.waitForFunction((count) => document.querySelectorAll(".ledger-list > a").length === count, count);

/** Edits the project's database file, which no process may have open. */
function tamper({ env }, from, to) {
  const files = readdirSync(env.WITMOOT_HOME, { recursive: true });
  const file = join(
    env.WITMOOT_HOME,
    files.find((file) => /_default.*store\.db$/.test(file)),
  );
  const bytes = readFileSync(file, "latin1");
  assert.ok(bytes.includes(from));
  writeFileSync(file, bytes.replaceAll(from, to), "latin1");
}

test("the timeline is live, filtered and paged, and a tampered store shows as such", async (t) => {
  const ui = new Console(t);
  let page = await ui.open("/ledger", { signedIn: false });
  await page.getByText("Nothing has been written yet").waitFor();
  await ui.exec(demo, "--as", "planner");
  const entries = await ui.home.timeline();
  await hasRows(page, entries.length);
  await page.getByText(`Signed up to entry ${entries.length} of ${entries.length}`).waitFor();
  await page.getByRole("button", { name: "Verify now" }).click();
  await page.getByText(`${entries.length} entries and`).waitFor();
  await page.getByText("The store verifies").waitFor();
  await ui.looksRight("ledger");

  await page.getByLabel("Entries to a page").selectOption("20");
  await hasRows(page, 20);
  await page.getByRole("button", { name: "Older" }).click();
  await page.locator(`.ledger-list > a:first-child[href^="/ledger/${entries.length - 20}?"]`).waitFor();
  await page.getByLabel("Operation").fill("proposal.merge");
  await hasRows(page, 1);
  await rows(page).click();
  await page.reload();
  const merge = entries.find(({ operations }) => operations[0].name === "hub.proposal.merge");
  const panel = region(page, `Entry ${merge.seq}`);
  for (const text of [merge.hash, merge.prev, merge.operations[0].component, merge.changes[0].hash]) {
    await panel.getByText(text, { exact: true }).first().waitFor();
  }
  await panel.locator(`a[href="/runs/${merge.run}"]`).waitFor();
  await ui.looksRight("ledger-entry");

  await ui.exec(`await tb.thought.forward({ content: ${JSON.stringify(MARKUP)} })`, "--as", "scout");
  await page.goto("/ledger");
  await page.getByLabel("Search summaries").fill("<marquee>");
  await hasRows(page, 1);
  await rows(page).click();
  await ui.showsMarkupAsText(region(page, "Entry"));
  await page.getByLabel("Caller").fill(MARKUP);
  await page.getByText("No entry fits").waitFor();
  await ui.home.run("redact", String(entries.length + 1));
  await region(page, "Entry").getByText("The summary was erased.").waitFor();

  await ui.restart(async () => {
    // The last process to close the store empties its log into the file.
    await ui.home.run("verify");
    tamper(ui.home, "41 minutes became 4.", "41 minutes became 9.");
  });
  page = await ui.open("/ledger", { signedIn: false });
  await page.getByText("The store does not verify").waitFor();
  await page.getByRole("link", { name: `The first fault is at entry ${merge.seq}` }).waitFor();
  await ui.looksRight("ledger-tampered");
  page = await ui.open("/ledger", { locale: "zh-CN" });
  await page.getByText("存储未通过校验").waitFor();
});

test("the routes page both ways, share verifications, and hide what /events hides", async (t) => {
  const { home } = new Console(t);
  await home.run(
    "exec",
    "-e",
    `
    for (let i = 1; i <= 140; i++) await tb.thought.forward({ content: i % 50 ? "plain" : "needle" });
    await tb.hub.problem.create({ title: "Secret plan" });
    await tb.hub.agent.register({ name: "Secret agent" });`,
  );
  const tokens = {
    reader: await createToken(home, "reader", "--role", "reader"),
    thinker: await createToken(home, "thinker", "--allow", "thought.*"),
    operator: await createToken(home, "operator", "--role", "operator"),
  };
  const { url } = await home.serve();
  async function ask(who, path, method = "GET") {
    const response = await fetch(new URL(`/api/${path}`, url), { method, headers: bearer(tokens[who]) });
    return response.ok ? response.json() : response.status;
  }
  const page = async (query, who = "reader") => {
    const { entries, older, newer } = await ask(who, `ledger?${query}`);
    return [entries.map(({ seq }) => seq), older, newer];
  };
  assert.deepEqual(await page("limit=2"), [[142, 141], 141, null]);
  assert.deepEqual(await page("limit=2&before=3"), [[2, 1], null, 2]);
  assert.deepEqual(await page("limit=2&after=63"), [[65, 64], 64, 65]);
  assert.deepEqual(await page("after=18446744073709551615"), [[], 143, null]);
  assert.deepEqual(await page("limit=1&text=NEEDLE"), [[100], 100, null]);
  for (const path of ["ledger?limit=0", "ledger?after=x", "ledger?nope=1", "ledger/x"])
    assert.equal(await ask("reader", path), 400);
  for (const seq of ["0", "143", "18446744073709551615"]) assert.equal(await ask("reader", `ledger/${seq}`), 404);

  const [{ operations, ...part }] = (await ask("thinker", "ledger?limit=1")).entries;
  assert.deepEqual([part.seq, Object.keys(part).sort()], [141, ["caller", "partial", "seq", "time"]]);
  assert.ok(operations.every(({ name }) => name.startsWith("thought.")));
  assert.deepEqual(await ask("thinker", "ledger/141"), { operations, ...part });
  assert.equal(await ask("thinker", "ledger/142"), 404);
  assert.notDeepEqual((await page("text=secret&after=130"))[0], []);
  for (const probe of ["text=secret", "operation=hub"])
    assert.deepEqual((await page(`${probe}&after=130`, "thinker"))[0], []);
  assert.deepEqual([await ask("thinker", "integrity"), await ask("thinker", "integrity/verify", "POST")], [403, 403]);
  for (const path of ["ledger", "ledger/1", "integrity"]) assert.equal(await ask("reader", `${path}?system=true`), 403);
  assert.equal((await ask("operator", "ledger?system=true&operation=token")).entries.length, 3);

  const { store, seq, hash, signature, key } = (await ask("reader", "integrity")).checkpoint;
  const jwk = { kty: "OKP", crv: "Ed25519", x: Buffer.from(key, "hex").toString("base64url") };
  const statement = Buffer.from(`witmoot checkpoint 1\n${store}\n${seq}\n${hash}\n`);
  assert.ok(verify(null, statement, createPublicKey({ key: jwk, format: "jwk" }), Buffer.from(signature, "hex")));

  const crowd = await Promise.all(Array.from({ length: 40 }, () => ask("reader", "integrity/verify", "POST")));
  const starts = [...new Set(crowd.map(({ at }) => Date.parse(at)))].sort();
  assert.ok(crowd.every(({ entries, problems }) => entries === 142 && problems.length === 0));
  assert.ok(starts.length < 10 && starts.slice(1).every((start, index) => start - starts[index] >= 1000), `${starts}`);
  await home.run("exec", "-e", `await tb.thought.forward({ content: "later" })`);
  assert.equal((await ask("reader", "integrity/verify", "POST")).entries, 143);
});
