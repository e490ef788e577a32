// `--surface board`, through the official client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Home } from "./support/home.js";
import { binary, root } from "./support/paths.js";
import { test } from "./support/wire.js";

const fixtures = join(root, "tests/fixtures/blackboard");
const FIRST = "30fbe70eaa595086983901ddd39f832dc774582c";
const claude = { OCTOBOARD_AGENT: "claude", OCTOBOARD_MODEL: "opus", OCTOBOARD_CLI: "claude-code" };

/** A home beside the fixture's repository, which has two commits on top of `origin/main`. */
function demo(t) {
  const home = new Home(t);
  const repository = join(home.folder, "demo");
  const options = { cwd: repository, env: { ...home.env, PATH: process.env.PATH }, encoding: "utf8" };
  execFileSync("git", ["clone", "--quiet", "--branch", "feature", join(fixtures, "repo.gitbundle"), repository]);
  execFileSync("git", ["config", "user.name", "Dev"], options);
  execFileSync("git", ["config", "user.email", "dev@example.invalid"], options);
  return {
    home,
    repository,
    run: (...args) => execFileSync(binary, args, options),
    start(env = {}, { command = binary, args = ["mcp", "--surface", "board"] } = {}) {
      const server = { command, args, cwd: repository, env: { ...options.env, ...env }, stderr: "ignore" };
      return connect(home, new StdioClientTransport(server));
    },
  };
}

async function connect(home, transport) {
  const client = new Client({ name: "official-client", version: "1" });
  home.atEnd(() => client.close());
  await client.connect(transport);
  const used = new Set();
  async function blocks(name, args, fails = false) {
    used.add(name);
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    assert.equal(isError, fails, `${name}: ${content[0].text}`);
    return content.map(({ text }) => text);
  }
  async function text(name, args) {
    const [only, ...more] = await blocks(name, args);
    assert.deepEqual(more, []);
    return only;
  }
  const json = async (name, args) => JSON.parse(await text(name, args));
  return { client, used, blocks, text, json, refused: async (name, args) => (await blocks(name, args, true))[0] };
}

/** Results may have more fields than Blackboard's. */
const has = (actual, expected) =>
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
const withRole = (role) => ({ args: ["mcp", "--surface=board", `--role=${role}`] });
const column = (list, field) => list.map((item) => item[field]);

test("each of the board's 38 tools gives Blackboard's result", async (t) => {
  const { start } = demo(t);
  const { client, used, json, text } = await start(claude, withRole("operator"));
  const codex = await start({ OCTOBOARD_AGENT: "codex" });

  const session = await json("session_start", { label: "parser" });
  has(session, { agentName: "claude", label: "parser", gitBranch: "feature", finishedAt: null });
  assert.ok(session.machine && session.workingDirectory.endsWith("demo"));
  has(await json("board_heartbeat"), { id: session.id });
  has(await json("board_note", { text: "开" }), { seq: 2, actor: "claude", summary: "开", sessionId: session.id });
  const task = { key: "parser", title: "Split", description: "All", project: "api", impact: "src", riskLevel: "high" };
  has(await json("board_task_define", task), { ...task, number: 1, status: "open" });
  assert.deepEqual(Object.keys(await json("board_claim", { key: "parser" })), ["task", "conflict"]);
  const contested = await codex.json("board_claim", { key: "parser" });
  assert.equal(contested.conflict, "claude");
  assert.match(contested.warning, /claude/);
  has(await json("board_assign", { ref: 1, to: "codex" }), { key: "parser" });
  has(await json("board_progress", { ref: "#1", percent: 40 }), { status: "in-progress", progress: 40 });

  const change = { path: "src/auth.ts", task: "parser" };
  assert.deepEqual(Object.keys(await json("board_file_changed", { ...change, change: "added" })), ["file"]);
  const collision = await codex.json("board_file_changed", change);
  has(collision.file, { agentId: "codex", change: "modified", taskKey: "parser" });
  assert.deepEqual(column(collision.others, "agentId"), ["claude"]);
  assert.match(collision.warning, /claude/);
  has(await json("board_risk", { title: "Old clients" }), { severity: "medium", status: "open" });
  const card = await json("board_task", { ref: "parser" });
  has(card, { assignees: ["codex"], activeAgents: ["claude"], impactFiles: ["src/auth.ts"], risks: [] });
  assert.deepEqual(await json("board_tasks"), [card]);

  has(await json("board_message", { to: "all", body: "secret" }), { fromAgent: "claude", toAgent: null });
  const handoff = { summary: "Ready", context: "log", relatedFiles: ["src/auth.ts"], openQuestions: ["v1?"] };
  has(await json("board_handoff", { to: "codex", task: "1", ...handoff }), { ...handoff, taskKey: "parser" });
  const inbox = await json("board_inbox", { agent: "codex", includeRead: false });
  assert.deepEqual([Object.keys(inbox), inbox.messages.length], [["messages", "handoffs"], 2]);
  assert.deepEqual(await json("board_handoffs", { agent: "codex" }), inbox.handoffs);
  assert.deepEqual(await codex.json("board_inbox"), inbox);
  const decision = { title: "Once", rationale: "Fewer copies", relatedCommits: [FIRST], relatedTasks: ["parser"] };
  has(await json("board_decision", decision), decision);
  assert.match((await json("board_evidence", { ref: "test.log", target: "task:parser" })).sha256, /^7b01e2c3e1d3/);

  const linked = await json("board_link", { rev: "HEAD~1", writeNote: true });
  has(linked, { sha: FIRST, files: ["src/auth.ts", "src/策略 é.md"], count: 2 });
  const attribution = { file: "test.log", actorType: "human" };
  has(await json("board_attribute", { rev: "HEAD", name: "Ann", ...attribution }), { ...attribution, actor: "Ann" });
  const who = await json("board_who", { file: "src/auth.ts" });
  assert.deepEqual([who.gitAuthors, column(who.attributions, "model")], [["Dev"], ["opus"]]);
  assert.deepEqual(column(who.sessions, "agent").sort(), ["claude", "codex"]);
  const line = { file: "src/auth.ts", line: 2 };
  assert.deepEqual(await json("board_who", line), { sha: FIRST, gitAuthor: "Dev", attributions: who.attributions });
  const blame = await json("board_blame", line);
  assert.deepEqual([blame.session.id, column(blame.decisions, "title")], [session.id, ["Once"]]);
  const trailers = `Blackboard-Attribution: ai claude opus via claude-code\nBlackboard-Session: ${session.id}`;
  assert.equal(await text("board_trailers", { rev: FIRST }), trailers);

  const range = "origin/main..HEAD";
  assert.deepEqual(column(await json("board_unreviewed"), "commit"), [FIRST]);
  has((await json("board_check", { range })).violations[0], { kind: "unreviewed", commit: FIRST });
  const review = await json("board_review", { rev: FIRST, reviewerType: "human", name: "Ann", note: "Fine" });
  has(review, { reviewer: "Ann", outcome: "approved" });
  const policy = { range, requireHumanReview: true, requireAttribution: true };
  has(await json("board_check", policy), { ok: true, checked: 2 });
  const explained = await json("board_explain", { rev: "HEAD~1" });
  assert.deepEqual([explained.commit.subject, explained.reviews], ["add auth", [review]]);
  assert.match(explained.note, /produced by claude-code/);
  has(await json("board_report"), { attributions: { total: 3, ai: 2, human: 1 }, reviewCoverage: 1 });

  const bundle = await json("board_export", { range });
  has(bundle, { version: "octopus-blackboard/attribution-bundle@1", signedSession: session.id });
  const ci = await start({ OCTOBOARD_DIR: "../ci" }, withRole("reviewer"));
  const counts = { attributions: 3, reviews: 1, sessions: 1, decisions: 1, verified: true };
  has(await ci.json("board_import", { bundle }), counts);
  has(await json("board_import", { bundle: JSON.stringify(bundle) }), { attributions: 0, verified: true });
  const content = JSON.stringify([{ type: "note", text: "ingested" }]);
  has(await json("board_ingest", { content }), { files: 0, decisions: 0, notes: 1 });

  const { headSeq, events } = await json("board_since", { afterSeq: 7, forAgent: "codex" });
  assert.deepEqual(column(events, "kind"), ["message", "handoff"]);
  assert.match(await text("board_redact", { seq: events[0].seq, reason: "PII" }), new RegExp(`#${events[0].seq} `));
  has(await json("board_prune", { before: "2999-01-01" }), { messages: 2, evidence: 1, filesChanged: 2 });
  has(await json("board_sign"), { headSeq: headSeq + 2 });
  assert.ok((await json("session_stop", { session: session.id })).finishedAt);
  const trust = await json("board_trust");
  assert.deepEqual([trust.signedThrough, column(trust.signatures, "valid")], [headSeq + 3, [true, true]]);
  const status = await json("board_status");
  has(status.chain, { ok: true, length: headSeq + 3, brokenAtSeq: null });
  assert.deepEqual((await json("board_timeline", { limit: 1000 })).slice(-10), status.recentTimeline);

  const { tools } = await client.listTools();
  assert.equal(tools.length, 38);
  assert.deepEqual(column(tools, "name").sort(), [...used].sort());
  for (const { type, items, description } of tools.flatMap((tool) => Object.values(tool.inputSchema.properties))) {
    assert.ok(description && ["string", "integer", "number", "boolean"].includes(items?.type ?? type));
  }
});

test("an agent cannot review as a human, prune or redact through the board's tools", async (t) => {
  const { json, refused } = await demo(t).start(claude);
  await json("board_link");
  has(await json("board_review", { rev: "HEAD" }), { reviewerType: "ai", reviewer: "claude" });
  has(await json("board_review", { rev: "HEAD", name: "Ann", agent: "Ann" }), { reviewerType: "ai" });
  assert.match(await refused("board_review", { rev: "HEAD", reviewerType: "human", name: "Ann" }), /reviewer/);
  const bundle = await json("board_export");
  const forged = bundle.reviews.map((it) => ({ ...it, id: crypto.randomUUID(), reviewerType: "human" }));
  has(await json("board_import", { bundle: { ...bundle, reviews: forged } }), { reviews: 0 });
  has(await json("board_check"), { ok: false });
  assert.match(await refused("board_prune", { before: "2999-01-01" }), /operator/);
  assert.match(await refused("board_redact", { seq: 1 }), /operator/);
});

test("the board's tools refuse bad arguments, and write nothing", async (t) => {
  const { client, json, refused } = await demo(t).start();
  for (const [name, args, cause] of [
    ["board_note", {}, /`text` is missing/],
    ["board_note", { text: 7 }, /`text` must be a string/],
    ["board_note", { text: "a", via: {} }, /no parameter `via`/],
    ["board_risk", { title: "a", severity: "critical" }, /one of low, medium, high/],
    ["board_since", { afterSeq: -1 }, /whole number/],
    ["board_handoff", { to: "a", summary: "b", relatedFiles: "c" }, /list of strings/],
    ["board_import", { bundle: "{" }, /`bundle` must be JSON/],
    ["board_progress", { ref: "absent", percent: 1 }, /"absent"\. board_tasks shows/],
    ["board_sign", {}, /with session_start\./],
    ["board_link", { rev: "absent" }, /absent/],
    ["board_check", { range: "origin/main..HEAD" }, /board/],
  ]) {
    assert.match(await refused(name, args), cause);
  }
  await assert.rejects(client.callTool({ name: "witmoot_execute", arguments: { code: "1" } }), /there is no tool/);
  has(await json("board_note", { text: "first", agent: "" }), { seq: 1, actor: "official-client" });
});

test("a long list of the board's says how to go on", async (t) => {
  const { json, blocks } = await demo(t).start();
  for (const text of ["a", "b", "c"]) await json("board_note", { text });
  const [latest, remark] = await blocks("board_timeline", { limit: 2 });
  assert.deepEqual(column(JSON.parse(latest), "summary"), ["b", "c"]);
  const after = JSON.parse(/pass (".*") as `after`/.exec(remark)[1]);
  assert.deepEqual(column(await json("board_timeline", { after }), "summary"), ["a"]);
});

test("octopus-blackboard-mcp shares the command line's board and session", async (t) => {
  const { home, run, start } = demo(t);
  const command = join(home.folder, "octopus-blackboard-mcp");
  symlinkSync(binary, command);
  const [first, second] = [1, 2].map(() => JSON.parse(run("board", "--as=claude", "session", "start", "--json")).id);
  for (const [env, sessionId] of [
    [claude, second],
    [{ ...claude, OCTOBOARD_SESSION: first }, first],
  ]) {
    const { json } = await start(env, { command, args: [] });
    has(await json("board_note", { text: "hello" }), { sessionId });
  }
});

test("a board of Blackboard's that is not imported is pointed out, and fails the check", async (t) => {
  const { repository, run, start } = demo(t);
  cpSync(join(fixtures, "board"), join(repository, ".octoboard"), { recursive: true });
  const { blocks, json, refused } = await start({ OCTOBOARD_DIR: join(repository, ".octoboard") });
  assert.match((await blocks("board_status"))[1], /witmoot import blackboard/);
  assert.match(await refused("board_check"), /witmoot import blackboard/);
  run("import", "blackboard", ".octoboard");
  has(await json("board_check"), { ok: true, checked: 2 });
});

test("the board's tools are served over HTTP, in the project that the client names", async (t) => {
  const home = new Home(t);
  const { url } = await home.serve(["--surface", "board"]);
  const requestInit = { headers: { "X-Witmoot-Agent": "remote" } };
  const transport = new StreamableHTTPClientTransport(new URL("?project=shop", url), { requestInit });
  const { json } = await connect(home, transport);
  has(await json("board_note", { text: "hello" }), { seq: 1, actor: "remote" });
  assert.match(await home.run("board", "--project", "shop", "timeline"), /remote: hello/);
});

test("board serve gives read-only JSON to programs, and nothing to web pages", async (t) => {
  const home = new Home(t);
  await home.run("board", "session", "start");
  await home.run("board", "claim", "parser");
  await home.run("board", "sign");
  const server = home.spawn(["board", "serve", "--port", "0"], { stdio: ["ignore", "inherit", "pipe"] });
  const [greeting] = await once(createInterface({ input: server.stderr }), "line");
  const request = (path, options) => fetch(new URL(path, /http:\S+/.exec(greeting)[0]), options);
  const read = async (path) => (await request(path)).json();

  const commands = { report: ["report"], tasks: ["tasks"], timeline: ["timeline"], sessions: ["session", "list"] };
  for (const [path, command] of Object.entries(commands)) {
    assert.deepEqual(await read(path), JSON.parse(await home.run("board", ...command, "--json")));
  }
  assert.deepEqual(column((await read("status")).openTasks, "key"), ["parser"]);
  assert.deepEqual(column(await read("timeline?limit=1"), "seq"), [2]);
  has(await read("trust"), { signedThrough: 2 });

  assert.equal((await request("timeline?limit=0")).status, 400);
  assert.equal((await request("status", { method: "POST" })).status, 405);
  assert.equal((await request("status", { headers: { Origin: "http://127.0.0.1:1" } })).status, 403);
  assert.equal((await request("/mcp")).status, 404);
  server.kill("SIGTERM");
  assert.equal(await server.exited, 0);
});
