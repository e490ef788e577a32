// Input far past a limit is refused with the limit's name, and costs little more than input at the limit.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Home } from "../mcp/support/home.js";
import { connect, http } from "../mcp/support/wire.js";
import { attempt, memory, sized, test } from "./support.js";

const HUGE_BYTES = 2 ** 30;
/** Processor time, which other work on the machine does not stretch. A limit above 50 MiB earns as many times more. */
const MOST_SECONDS = 2;
/** What a command may take beyond its limit. */
const SLACK_MIB = 100;

// The arguments, the file that is huge (or `-`), the limit in MiB, and the refusal.
const COMMANDS = [
  [["exec", "huge.js"], "huge.js", 8, /`input` limit/],
  [["exec", "-"], "-", 8, /`input` limit/],
  [["call", "vars.set", "-"], "-", 4, /`input` limit/],
  [["exec", "-e", "1"], "home/config.toml", 4, /limit of 4 MiB/],
  [["secret", "set", "KEY"], "-", 1, /64 KiB/],
  [["plugin", "install", "huge.wasm", "--yes"], "huge.wasm", 128, /128 MiB/],
  [["plugin", "pack", "huge.wasm", "-o", "out.wasm"], "huge.wasm", 128, /128 MiB/],
  [["plugin", "search", "word"], "home/indexes.toml", 4, /limit|larger/],
  [["board", "import", "huge.json"], "huge.json", 200, /200 MiB/],
  [["skill", "add", "huge"], "huge/SKILL.md", 1, /the limit is 1048576/],
  [["restore", "huge.db"], "huge.db", 0, /not a /],
];

for (const [args, huge, limit, refusal] of COMMANDS) {
  test(`${args.join(" ")} refuses 1 GiB in ${huge}`, async (t) => {
    const home = new Home(t);
    await home.run("exec", "-e", "1");
    const [file, report] = [join(home.folder, huge), join(home.folder, "cost")];
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "words ".repeat(10));
    truncateSync(file, HUGE_BYTES);
    const under = ["time", "--quiet", "--format=%M %U %S", `--output=${report}`];
    const { status, said } = await attempt(home, args, { under, stdin: huge === "-" ? openSync(file) : "ignore" });
    assert.match(said, refusal);
    assert.ok(status === 1 && said.length < 2000, said.slice(0, 2000));
    const [kib, user, system] = readFileSync(report, "utf8").split(" ").map(Number);
    t.diagnostic(`${kib >> 10} MiB, ${(user + system).toFixed(2)} s`);
    // A buffer that grows is twice its content for a moment.
    assert.ok(kib / 1024 < 3 * limit + SLACK_MIB && user + system < MOST_SECONDS * Math.max(1, limit / 50));
  });
}

const MESSAGE_MIB = sized(200, 1024);

test(`a line of ${MESSAGE_MIB} MiB on stdio is answered, and is not kept`, async (t) => {
  const client = await connect(new Home(t), { transport: "stdio" });
  await client.evaluate("1");
  const [{ server }, before, piece] = [client, memory(client.server, "VmRSS"), Buffer.alloc(1 << 20, "x")];
  // Forgets the peak of compiling.
  writeFileSync(`/proc/${server.pid}/clear_refs`, "5");
  const answer = client.next(({ id }) => id === "huge");
  server.stdin.write('{"jsonrpc":"2.0","method":"tools/call","params":{"name":"witmoot_execute","arguments":{"code":"');
  for (let sent = 0; sent < MESSAGE_MIB; sent++) if (!server.stdin.write(piece)) await once(server.stdin, "drain");
  server.stdin.write('"}},"id":"huge"}\n');
  assert.match((await answer).error.message, /larger than \d+ bytes/);
  assert.ok(memory(server, "VmHWM") - before < SLACK_MIB);
  assert.equal(await client.evaluate("2"), 2);
});

test("a request that declares 1 GiB is refused before its body", async (t) => {
  const { server } = await connect(new Home(t), { transport: "http" });
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "content-length": HUGE_BYTES,
  };
  assert.equal((await http(server, "/mcp", { method: "POST", headers, body: "{" })).status, 413);
});

test("nesting without end is refused, wherever it is parsed", async (t) => {
  const home = new Home(t);
  const client = await connect(home, { transport: "stdio" });
  const deep = (open, close, depth = 200_000) => open.repeat(depth) + close.repeat(depth);
  const answer = client.next(({ id }) => id === "deep");
  client.server.stdin.write(`{"jsonrpc":"2.0","method":"tools/call","params":{"a":${deep("[", "]")}},"id":"deep"}\n`);
  assert.ok((await answer).error);
  for (const code of [
    deep("(", ")"),
    `let a: ${deep("A<", ">")}`,
    `/${deep("(", ")")}/`,
    `JSON.parse("${deep("[", "]")}")`,
  ]) {
    assert.match((await client.execute(code)).error, /stack|deep|nest/i, code.slice(0, 20));
  }
  assert.equal(await client.evaluate("2"), 2);

  const file = join(home.folder, "deep.json");
  writeFileSync(file, `{"content": "Deep", "metadata": ${deep("[", "]")}}`);
  const { status, said } = await attempt(home, ["call", "thought.forward", "-"], { stdin: openSync(file) });
  assert.ok(status === 1 && /invalid-argument/.test(said), said);
});

test("each plugin refuses a text past its limit, briefly, and writes nothing", async (t) => {
  const home = new Home(t);
  const client = await connect(home, { transport: "stdio" });
  for (const call of [
    "thought.forward({ content: text })",
    "hub.problem.create({ title: text })",
    "hub.problem.create({ title: 'T', description: text })",
    "hub.agent.register({ agentId: text })",
    "board.note({ text })",
    "knowledge.entity.create({ name: text, type: 'Concept' })",
    "memory.store({ value: text })",
    "notebook.create({ title: text })",
    "vars.set('name', text)",
    "vars.set(text, 1)",
    "files.read({ path: text })",
  ]) {
    const { code, message } = await client.evaluate(
      `const text = "word ".repeat(700_000); tb.${call}.catch(({ code, message }) => ({ code, message }))`,
    );
    assert.match(`${code}: ${message}`, /^(invalid-argument|limit): .*\d.*(bytes|characters|iB)/, call);
    assert.ok(message.length < 1000, call);
  }
  assert.deepEqual(await home.timeline(), []);
});
