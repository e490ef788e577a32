// Identities and projects that share a server do not meet.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { startRun } from "./support/runs.js";
import { createToken, knock, outcomeOf, wireWith } from "./support/tokens.js";
import { connect, test } from "./support/wire.js";

test("contexts, workspaces and shared stores belong to one identity, proved or claimed", async (t) => {
  const home = new Home(t);
  const server = await home.serve();
  const token = await createToken(home, "ada");
  const ada = await wireWith(server, token).open();
  const keep = `
    await tb.vars.set("mine", 1);
    await tb.files.write({ path: "mine.txt", content: "Mine" });
    const { ref } = await tb.knowledge.entity.create({ type: "Concept", id: "mine" });
    await tb.knowledge.shared.copy({ id: ref });`;
  await ada.evaluate(keep, { context: "desk" });
  await ada.evaluate(`tb.vars.set("mine", 1)`);
  const look = `
    const found = [await tb.vars.list(), await tb.files.list({ path: "/workspace" }), await tb.knowledge.shared.list()];
    return found.map((it) => JSON.stringify(it).includes("mine"));`;

  const asAda = { "mcp-session-id": ada.headers["mcp-session-id"], "x-witmoot-agent": "ada" };
  const bob = wireWith(server, await createToken(home, "bob"), { name: "ada", headers: asAda });
  const claimant = await connect(home, { transport: "stdio", args: ["--as", "ada"] });
  for (const more of [{}, { context: "desk" }]) {
    assert.deepEqual(await ada.evaluate(look, more), [true, true, true]);
    assert.deepEqual(await bob.evaluate(look, more), [false, false, false]);
    assert.deepEqual(await claimant.evaluate(look, more), [false, false, false]);
  }
  const renewed = wireWith(server, await createToken(home, "ada", "--replace"));
  assert.deepEqual(await renewed.evaluate(look, { context: "desk" }), [true, true, true]);
});

test("another's session id cancels nothing", async (t) => {
  const home = new Home(t, { runs: 1, time: "10m", queue: "100ms" });
  const server = await home.serve();
  const ada = await wireWith(server, await createToken(home, "ada")).open();
  const headers = { "mcp-session-id": ada.headers["mcp-session-id"] };
  const bob = wireWith(server, await createToken(home, "bob"), { headers });
  const run = await startRun(home, ada, "await new Promise((resolve) => setTimeout(resolve, 500_000))");
  await bob.notify("notifications/cancelled", { requestId: run.id });
  assert.match((await bob.execute("1")).error, /busy/);
  assert.equal(run.ended, false);
  await ada.notify("notifications/cancelled", { requestId: run.id });
  assert.equal(await run.response, undefined);
});

test("a token works in its own project, and can name no other", async (t) => {
  const home = new Home(t);
  const server = await home.serve(["--project", "shop"]);
  const [shop, blog, both] = [
    await createToken(home, "shop", "--project", "shop"),
    await createToken(home, "blog", "--project", "blog"),
    await createToken(home, "both"),
  ];
  const { sessionId } = await wireWith(server, blog).think();
  assert.equal((await home.timeline("--project", "blog")).length, 1);

  const get = `tb.thought.session.get({ sessionId: "${sessionId}" })`;
  assert.equal(await outcomeOf(wireWith(server, shop), get), "not-found");
  assert.equal(await outcomeOf(wireWith(server, both), get), "not-found");
  assert.equal(await outcomeOf(wireWith(server, both, { query: "?project=blog" }), get), "allowed");
  assert.equal(await outcomeOf(wireWith(server, blog, { query: "?project=blog" }), get), "allowed");
  for (const query of ["?project=shop", "?project=Blog", "?project=", "?project=blog/../shop", "?%70roject=shop"]) {
    assert.equal((await knock(wireWith(server, blog, { query }))).status, 403, query);
  }
  assert.equal((await knock(wireWith(server, blog, { query: "?project=blog&project=shop" }))).status, 400);
  assert.match((await wireWith(server, both, { query: "?project=_system" }).execute("1")).error, /reserved/);
});

test("the server's folders and repository are not shown in another project", async (t) => {
  const home = new Home(t);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: join(home.folder, "code"),
      stdio: "pipe",
    });
  for (const folder of ["code", "work"]) {
    mkdirSync(join(home.folder, folder));
    writeFileSync(join(home.folder, folder, "plan.txt"), "The shop's plan");
  }
  git("init");
  git("add", ".");
  git("commit", "-m", "The shop's plan");
  const flags = ["--project", "shop", "--project-root", "code", "--workspace", "work"];
  const server = await home.serve(flags);
  const relaxed = (name, ...args) => createToken(home, name, "--sandbox", "relaxed", ...args);
  const [shop, blog, both] = [
    await relaxed("a", "--project=shop"),
    await relaxed("b", "--project=blog"),
    await relaxed("c"),
  ];

  const seen = async (token, query) => {
    const looks = [
      `files.read({ path: "/project/plan.txt" })`,
      `files.read({ path: "plan.txt" })`,
      "board.git.explain()",
    ];
    const replies = await Promise.all(looks.map((look) => wireWith(server, token, { query }).execute(`tb.${look}`)));
    return replies.map((reply) => JSON.stringify(reply).includes("shop's plan"));
  };
  assert.deepEqual(await seen(shop), [true, true, true]);
  assert.deepEqual(await seen(both, "?project=shop"), [true, true, true]);
  assert.deepEqual(await seen(blog), [false, false, false]);
  assert.deepEqual(await seen(both, "?project=blog"), [false, false, false]);
  assert.match((await wireWith(server, blog).execute(`tb.files.list({ path: "/project" })`)).error, /another project/);

  const board = await home.serve([...flags, "--surface", "board"]);
  const start = async (token) => {
    const { isError, content } = await wireWith(board, token).result("tools/call", { name: "session_start" });
    assert.ok(!isError, content[0].text);
    return content[0].text.includes(home.folder);
  };
  assert.deepEqual([await start(shop), await start(blog)], [true, false]);
});
