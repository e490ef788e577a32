// `witmoot export` on both back ends, judged by the verifier that was written from docs/export.md alone.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { toLines, verifier, verify } from "./support/exports.js";
import { Home } from "./support/home.js";
import { root } from "./support/paths.js";
import { Postgres } from "./support/postgres.js";
import { test } from "./support/wire.js";

const AWKWARD = 'nul \0, line\r\nbreaks \u2028\u2029\u0085, "quotes" \\u0041, 🐢 and \ufffd';
const think = (home, content) => home.run("call", "thought.forward", JSON.stringify({ content }));

async function homeOn(t, backEnd) {
  const home = new Home(t, { time: "2m" });
  if (backEnd === "PostgreSQL") {
    const postgres = await Postgres.start();
    t.after(() => postgres.close());
    home.env.WITMOOT_STORE = postgres.url;
  }
  return home;
}

/** Exports to a file, and checks it with the key and the anchor that the command printed. */
async function audit(home, name, { flags = [], anchors = [] } = {}) {
  const printed = await home.run("export", name, ...flags);
  const [, key, anchor] = /^Key: +(\S+)\nAnchor: (\S+)$/m.exec(printed);
  const file = join(home.folder, name);
  const args = [verifier, file, "--key", key, ...[anchor, ...anchors].flatMap((known) => ["--anchor", known])];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const report = JSON.parse(stdout);
  assert.equal(report.anchor, anchor);
  return { key, anchor, report, text: readFileSync(file, "utf8") };
}

for (const backEnd of ["SQLite", "PostgreSQL"]) {
  test(`an export holds every version, and passes before and after text is erased (${backEnd})`, async (t) => {
    const home = await homeOn(t, backEnd);
    await home.run("init", "--project", "_default");
    const empty = await audit(home, "empty.jsonl");
    assert.equal(empty.report.entries, 0);

    await think(home, "The password is swordfish");
    const [redacted] = await home.timeline();
    await think(home, AWKWARD);
    const { id } = JSON.parse(
      await home.run("call", "memory.store", '{"key":{"user":"u"},"value":"Allergic to peanuts"}'),
    );
    await home.run(
      "exec",
      "-e",
      `for (const value of ["one", "two"]) await tb.vars.set({ name: "v", value });
                                  await tb.vars.delete({ name: "v" })`,
    );
    const before = await audit(home, "before.jsonl", { anchors: [empty.anchor] });
    assert.match(before.text, /swordfish[^]*peanuts/);
    assert.equal(statSync(join(home.folder, "before.jsonl")).mode & 0o777, 0o600);
    const versions = toLines(before.text).filter(({ type }) => type === "version");
    const values = versions.filter(({ collection }) => collection === "vars/values");
    assert.deepEqual(
      values.map(({ body }) => body && /one|two/.exec(body)[0]),
      ["one", "two", null],
    );
    assert.ok(versions.some(({ body }) => JSON.parse(body)?.content === AWKWARD));

    await home.run("redact", String(redacted.seq));
    await home.run("call", "memory.forget", JSON.stringify({ id }));
    const own = JSON.parse(await home.run("verify", "--json"));
    const after = await audit(home, "after.jsonl", { anchors: [before.anchor, `${own.entries}:${own.head}`] });
    assert.doesNotMatch(after.text, /swordfish|peanuts/i);
    assert.deepEqual(after.report.erasedSinceAnchor[0], { by: before.report.entries + 1, entries: [redacted.seq] });
    assert.ok(after.report.erasedSummaries >= 2 && after.report.redactedVersions >= 2);
    const changes = (await home.timeline("--limit", "1000")).flatMap((entry) => entry.changes);
    assert.deepEqual([after.report.entries, after.report.versions], [own.entries, changes.length]);

    await home.run("token", "create", "bot");
    const system = await audit(home, "system.jsonl", { flags: ["--system"] });
    assert.equal(system.key, after.key);
    assert.match(system.text, /witmoot\.token\.create/);
  });

  test(`an export is one snapshot, holds up no writer, and does not gather the store in memory (${backEnd})`, async (t) => {
    const home = await homeOn(t, backEnd);
    const grow = (versions) =>
      home.run(
        "exec",
        "-e",
        `for (let i = 0; i < ${versions}; i++) await tb.vars.set({ name: "v", value: i + "x".repeat(2 ** 19) })`,
      );
    /** Reads until the last versions are in the pipe, where the command waits for its reader. */
    async function exportPaused(bytes, meanwhile) {
      const child = home.spawn(["export", "-"], { stdio: ["ignore", "pipe", "pipe"] });
      const [notes, pieces] = [readText(child.stderr), []];
      let left = bytes - 2 ** 21;
      child.stdout.on("data", (piece) => {
        pieces.push(piece);
        if (left > 0 && (left -= piece.length) <= 0) child.stdout.pause();
      });
      await Promise.race([once(child.stdout, "pause"), child.exited]);
      const peak = 1024 * /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1];
      await meanwhile?.();
      child.stdout.resume();
      assert.equal(await child.exited, 0);
      return { peak, file: Buffer.concat(pieces), key: /Key: +(\S+)/.exec(await notes)[1] };
    }

    await grow(48);
    const small = await exportPaused(48 * 2 ** 19);
    await grow(96);
    const entries = (await home.timeline("--limit", "1000")).length;
    const large = await exportPaused(144 * 2 ** 19, () => think(home, "Written meanwhile"));
    const growth = large.file.length - small.file.length;
    assert.ok(large.peak - small.peak < growth / 2, `${small.peak} bytes, and then ${large.peak}`);
    const { status, stdout, stderr } = verify(large.file, "--key", large.key);
    assert.equal(status, 0, stderr);
    assert.equal(JSON.parse(stdout).entries, entries);
  });
}

test("nothing is overwritten, and a chain that has left its checkpoint is not sealed", async (t) => {
  const home = new Home(t);
  const [store, earlier] = [join(home.env.WITMOOT_HOME, "projects/_default/store.db"), join(home.folder, "earlier.db")];
  await assert.rejects(home.run("export", "out"), /has no store/);
  await think(home, "First");
  await home.run("backup", earlier);
  await think(home, "Second");
  writeFileSync(join(home.folder, "mine"), "precious");
  await assert.rejects(home.run("export", "mine"), /already exists/);
  assert.equal(readFileSync(join(home.folder, "mine"), "utf8"), "precious");

  assert.ok(!existsSync(`${store}-wal`) || statSync(`${store}-wal`).size === 0);
  copyFileSync(earlier, store);
  await assert.rejects(home.run("export", "out"), /cut short or rewritten/);
  assert.deepEqual(readdirSync(home.folder).toSorted(), ["earlier.db", "home", "mine"]);
});

test("a record that was edited in the database is exported as it is, and the verifier refuses it", async (t) => {
  const home = new Home(t);
  await think(home, "Pay 100 crowns");
  const store = join(home.env.WITMOOT_HOME, "projects/_default/store.db");
  writeFileSync(store, readFileSync(store, "latin1").replaceAll('"content":"Pay 100', '"content":"Pay 900'), "latin1");
  const file = await home.run("export", "-");
  assert.match(file, /Pay 900/);
  assert.match(verify(file, "--key", toLines(file)[0].key).stderr, /^FAILED: records: /);
});

test("the example on the format page passes", () => {
  const [, example] = /```json\n(\{"type":"header"[^`]+)```/.exec(readFileSync(join(root, "docs/export.md"), "utf8"));
  assert.equal(verify(example, "--key", toLines(example)[0].key).status, 0);
});
