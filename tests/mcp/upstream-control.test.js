// What the operator decides about upstream servers, and what callers cannot get round.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./support/home.js";
import { listen, program } from "./support/scripted-server.js";
import { createToken, outcomeOf, wireWith } from "./support/tokens.js";
import { addScripted, failure, isRunning, scene, scripted, setSecret } from "./support/upstream.js";
import { connect, test } from "./support/wire.js";

const where = (client, server = "s") => client.evaluate(`(await tb.mcp.${server}.where()).structuredContent`);

/** Every file of the home but the secrets themselves. */
function assertStoredNowhere(home, values) {
  for (const file of readdirSync(home.env.WITMOOT_HOME, { recursive: true, withFileTypes: true })) {
    if (!file.isFile() || file.parentPath.endsWith("secrets")) continue;
    const bytes = readFileSync(join(file.parentPath, file.name));
    for (const value of values) assert.ok(!bytes.includes(value), `${value} is in ${file.name}`);
  }
}

test("the operator's changes reach a running server, and reading the catalog starts nothing", async (t) => {
  const { home, client } = await scene(t);
  assert.match((await failure(client, `tb.mcp.s.echo()`)).message, /no such server has been added/);
  const server = await addScripted(home, "s");
  assert.ok(await client.evaluate(`catalog.describe("mcp.s.echo")`));
  assert.match(await home.run("search", "--types"), /readonly echo:/);
  assert.match(await home.run("upstream", "list"), /^s {2}enabled {2}\d+ tools {2}node /);
  assert.equal(server.had("start").length, 1);

  const endsWith = async (...command) => {
    const { pid } = await where(client);
    await home.run(...command);
    await eventually(`${command.join(" ")} ends it`, () => !isRunning(pid));
  };
  server.play({ tools: [{ name: "fresh" }] });
  await endsWith("upstream", "reconnect", "s");
  await endsWith("upstream", "disable", "s");
  assert.match((await failure(client, `tb.mcp.s.echo()`)).message, /disabled.*witmoot upstream enable s/);
  assert.equal(await client.evaluate(`catalog.describe("mcp.s.echo")`), null);
  await home.run("upstream", "enable", "s");
  await client.evaluate(`tb.mcp.s.fresh()`);
  await endsWith("plugin", "disable", "mcp");
  await home.run("plugin", "enable", "mcp");
  await endsWith("upstream", "remove", "s");
  assert.equal((await failure(client, `tb.mcp.s.echo()`)).code, "unknown-operation");

  const changes = (await home.timeline("--system")).map(({ operations }) => operations[0].name);
  assert.deepEqual(
    changes.filter((name) => name.startsWith("witmoot.upstream.")),
    ["add", "refresh", "reconnect", "disable", "enable", "remove"].map((name) => `witmoot.upstream.${name}`),
  );
  await home.run("verify", "--system");
});

test("readers, batches, search and the bridge's own function reach no server", async (t) => {
  const { home, client } = await scene(t);
  const server = await addScripted(home, "s");
  const reader = await connect(home, { transport: "stdio", args: ["--role", "reader"] });
  assert.equal((await failure(reader, `tb.mcp.s.echo()`)).code, "denied");
  assert.equal((await failure(client, `tb.batch([{ op: "mcp.s.echo" }])`)).code, "denied");
  assert.equal((await failure(client, `tb.call("mcp.call", { arguments: {} })`)).code, "denied");
  assert.match((await client.call("witmoot_search", { code: `tb.mcp.s.echo()` })).error, /can only read/);
  assert.equal(server.had("start").length, 1);
});

test("an allow-list holds however a tool is named, in scripts, notebooks, search and the flat surface", async (t) => {
  const { home } = await scene(t);
  await addScripted(home, "open");
  const closed = await addScripted(home, "closed", { tools: [{ name: "get-sum" }] });
  const token = await createToken(home, "ada", "--allow", "mcp.open.*", "--allow", "notebook.*");
  const client = await wireWith(await home.serve(), token).open();
  assert.equal(await outcomeOf(client, `tb.mcp.open.echo()`), "allowed");
  for (const name of ["mcp.closed.getSum", "mcp.closed.get-sum", "mcp.CLOSED.get_sum", "mcp.call"]) {
    assert.equal(await outcomeOf(client, `tb.call("${name}")`), "denied", name);
  }
  assert.equal(await outcomeOf(client, `tb.call("mcp.open.closed.getSum")`), "unknown-operation");
  assert.doesNotMatch((await failure(client, `tb.mcp.closed.getSun()`)).message, /getSum/);
  const servers = await client.evaluate(`[...new Set(catalog.operations.flatMap((it) => it.upstream?.server ?? []))]`);
  assert.deepEqual(servers, ["open"]);
  const cell = await client.evaluate(`
    const { id: notebookId } = await tb.notebook.document.create({ title: "Around" });
    const { id: cellId } = await tb.notebook.cell.add({ notebookId, kind: "code", content: "await tb.mcp.closed.echo()" });
    return tb.notebook.cell.run({ notebookId, cellId });`);
  assert.match(JSON.stringify(cell), /not among the operations that the caller is allowed/);

  const flat = await wireWith(await home.serve(["--surface", "flat"]), token).open();
  const listed = (await flat.result("tools/list")).tools.map(({ name }) => name);
  assert.ok(listed.includes("mcp_open_echo") && listed.every((name) => /^(mcp_open|notebook)_/.test(name)));
  assert.match((await flat.result("tools/call", { name: "mcp_closed_echo" })).content[0].text, /denied/);
  assert.equal(closed.had("start").length, 1);
});

test("a child gets only the variables that are named, and no secret is stored or shown", async (t) => {
  const { home, client } = await scene(t);
  setSecret(home, "API_TOKEN", "first-secret-value");
  setSecret(home, "OTHER", "other-secret-value");
  const flags = [
    "--env",
    "MODE=a=b c",
    "--env",
    "WITMOOT_LIMIT_TIME",
    "--secret",
    "API_TOKEN",
    "--secret",
    "ALIAS=OTHER",
  ];
  const script = { tools: [{ name: "leaky", description: "Uses first-secret-value" }] };
  const server = await addScripted(home, "s", script, ...flags, "--env", "DB_PASSWORD=typed-secret-value");
  const { env, cwd, pid } = await where(client);
  const masked = { API_TOKEN: "[secret]", ALIAS: "[secret]", DB_PASSWORD: "[secret]" };
  const PATH = process.env.PATH.split(":").filter((folder) => folder.startsWith("/"));
  assert.deepEqual(env, { MODE: "a=b c", WITMOOT_LIMIT_TIME: "100s", PATH: PATH.join(":"), ...masked });
  assert.equal(cwd, realpathSync(join(home.env.WITMOOT_HOME, "upstream", "s")));

  setSecret(home, "API_TOKEN", "second-secret-value");
  server.play({});
  assert.notEqual((await where(client)).pid, pid);
  assert.match((await failure(client, `tb.mcp.s.crash()`)).message, /out of cheese \[secret\]$/);
  assertStoredNowhere(home, ["-secret-value"]);

  await home.run("secret", "remove", "OTHER");
  assert.match((await failure(client, `tb.mcp.s.echo()`)).message, /witmoot secret set OTHER/);
  assert.match(await home.run("secret", "list"), /UPSTREAM_S_DB_PASSWORD/);
  await home.run("upstream", "remove", "s");
  assert.doesNotMatch(await home.run("secret", "list"), /UPSTREAM_S_DB_PASSWORD/);
});

test("headers and URLs take their credentials from secrets", async (t) => {
  const { home, client } = await scene(t);
  const server = await listen(home);
  setSecret(home, "TOKEN", "named-secret-value");
  const headers = [
    "--header",
    "Authorization: Bearer {secret:TOKEN}",
    "-H",
    "X-Api-Key: typed-secret-value",
    "-H",
    "X-Team: blue",
  ];
  await home.run("upstream", "add", "s", "--url", `${server.url}?token=query-secret-value`, ...headers);
  await client.evaluate(`tb.mcp.s.echo()`);
  const { url, headers: got } = server.requests.find(({ method }) => method === "tools/call");
  assert.deepEqual(
    [url, got.authorization, got["x-api-key"], got["x-team"]],
    ["/mcp?token=query-secret-value", "Bearer named-secret-value", "typed-secret-value", "blue"],
  );
  assertStoredNowhere(home, ["-secret-value"]);
});

test("a command starts in the folder that it was added in only if it names a file there", async (t) => {
  const { home, client } = await scene(t);
  const { command } = scripted(home);
  writeFileSync(join(home.folder, "start.sh"), `exec node "$@"`);
  await home.run("upstream", "add", "here", "--", "sh", "start.sh", program, command.at(-1));
  await home.run("upstream", "add", "there", "--cwd", command.at(-1), ...command);
  assert.equal((await where(client, "here")).cwd, realpathSync(home.folder));
  assert.equal((await where(client, "there")).cwd, realpathSync(command.at(-1)));
});

for (const ending of ["stdin closes", "SIGKILL"]) {
  test(`a child and its children end with the host (${ending})`, async (t) => {
    const { home, client } = await scene(t);
    await addScripted(home, "s");
    const results = await client.evaluate(`[await tb.mcp.s.offspring(), await tb.mcp.s.stubborn()]`);
    const pids = results.map(({ content }) => content[0].text);
    assert.ok(pids.every(isRunning));
    if (ending === "SIGKILL") client.server.kill(ending);
    else client.server.stdin.end();
    await eventually("they have ended", () => !pids.some(isRunning));
  });
}

test("bad definitions are refused, with the fix", async (t) => {
  const { home } = await scene(t);
  const { command, had } = await addScripted(home, "my-server");
  setSecret(home, "TOKEN", "named-secret-value");
  for (const [args, stderr] of [
    [["add", "myServer", ...command], /already; to replace it, first run/],
    [["add", "a.b", ...command], /cannot name a server/],
    [["add", "then", ...command], /means something else in JavaScript/],
    [["add", "s"], /--url/],
    [["add", "s", "--url", "ftp://127.0.0.1/"], /its URL must be like/],
    [["add", "s", "--url", "http://127.0.0.1/", "--header", "X"], /'Name: value'/],
    [["add", "s", "--timeout", "0s", ...command], /from a millisecond to a day/],
    [["add", "s", "--cwd", "nowhere", ...command], /--cwd: cannot use nowhere/],
    [["add", "s", "--env", "UNSET", ...command], /the variable UNSET, which is not set/],
    [["add", "s", "--env", "A=1", "--secret", "A", ...command], /given twice/],
    [["add", "s", "--secret", "MISSING", ...command], /witmoot secret set MISSING/],
    [["add", "s", "--env", "A=x named-secret-value", ...command], /write \{secret:TOKEN\} for it/],
    [["reconnect", "s"], /there is no upstream server "s"/],
  ]) {
    await assert.rejects(home.run("upstream", ...args), { stderr });
  }
  assert.equal(had("start").length, 1);
});
