// A real file system that fills up. This file runs itself again, where the temporary folder is a small one.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Home } from "../mcp/support/home.js";
import { attempt, Diary, test } from "./support.js";

const DISK_BYTES = 24 << 20;
const NAMES_THE_CAUSE = /disk is full|no space left/i;

if (process.platform === "linux" && !process.env.SMALL_DISK) {
  const disk = mkdtempSync(join(tmpdir(), "witmoot-disk-"));
  const mounts = ["--dev-bind", "/", "/", "--size", String(DISK_BYTES), "--tmpfs", disk, "--die-with-parent"];
  const env = { ...process.env, SMALL_DISK: "1", TMPDIR: disk };
  const { status } = spawnSync("bwrap", [...mounts, process.execPath, process.argv[1]], { env, stdio: "inherit" });
  rmSync(disk, { recursive: true });
  process.exit(status ?? 1);
}

/** Takes all but `spare` bytes, and gives the function that frees them. */
function fill(home, spare = 0) {
  const [reserve, filler] = ["reserve", "filler"].map((name) => join(home.folder, name));
  writeFileSync(reserve, Buffer.alloc(spare));
  assert.throws(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES + 1)), { code: "ENOSPC" });
  rmSync(reserve);
  return () => rmSync(filler);
}

test("a server whose disk fills says so, still reads, and goes on once there is room", async (t) => {
  const diary = await Diary.open(new Home(t));
  const client = await diary.connect();
  assert.equal(await diary.write(client), undefined);
  const free = fill(diary.home, 1 << 20);
  while (diary.refused.size < 20) {
    const errors = await Promise.all([100, 5000, 20_000, 50_000].map((bytes) => diary.write(client, bytes)));
    for (const error of errors.filter(Boolean)) assert.match(error, NAMES_THE_CAUSE);
  }
  assert.equal(await client.evaluate("(await tb.thought.session.list()).sessions.length"), 1);
  free();
  assert.equal(await diary.write(client, 50_000), undefined);
  await diary.check();
});

test("commands on a full disk say so, and leave all as it was", async (t) => {
  const home = new Home(t);
  const diary = await Diary.open(home);
  const client = await diary.connect();
  await diary.write(client, 50_000);
  client.server.stdin.end();
  await client.server.exited;
  await home.run("backup", "before.db");
  const write = ["call", "thought.forward", JSON.stringify({ content: "z".repeat(100_000) })];
  const commands = [write, [...write, "--project", "new"], ["backup", "full.db"], ["restore", "before.db"]];
  for (const spare of [0, 64 << 10]) {
    const free = fill(home, spare);
    for (const args of commands) {
      const { status, said } = await attempt(home, args);
      assert.equal(status, 1, `${args[0]}: ${said}`);
      assert.match(said, NAMES_THE_CAUSE, `${args[0]}: ${said}`);
    }
    free();
    assert.ok(!existsSync(join(home.folder, "full.db")), readdirSync(home.folder).join());
    await diary.check();
  }
  await home.run(...write, "--project", "new");
  await home.run("verify", "--project", "new");
});
