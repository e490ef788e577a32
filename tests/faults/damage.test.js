// A store that cannot be written, and a compile cache that cannot be trusted.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../mcp/support/home.js";
import { attempt, Diary, sized, test } from "./support.js";

const WRITE = ["call", "thought.forward", '{"content": "Refused"}'];

for (const [what, cause, lock] of [
  ["on a read-only file system", /read-only/i, (folder) => ["--ro-bind", folder, folder]],
  [
    "without permission to write",
    /permission|read-only/i,
    (folder) => (execFileSync("chmod", ["-R", "u-w", folder]), ["--cap-drop", "ALL"]),
  ],
]) {
  test(`a store ${what} refuses writes with the cause, and is unharmed`, async (t) => {
    const home = new Home(t);
    const diary = await Diary.open(home);
    const client = await diary.connect();
    await diary.write(client);
    client.server.stdin.end();
    await client.server.exited;

    const folder = join(home.env.WITMOOT_HOME, "projects");
    const unlock = () => execFileSync("chmod", ["-R", "u+w", folder]);
    home.atEnd(unlock);
    const under = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", ...lock(folder)];
    for (const args of [WRITE, [...WRITE, "--project", "new"], ["redact", "2"]]) {
      const { status, said } = await attempt(home, args, { under });
      assert.equal(status, 1, said);
      assert.match(said, cause);
    }
    assert.match(await diary.write(await diary.connect({ under })), cause);
    unlock();
    await diary.check();
  });
}

const DAMAGES = Object.entries({
  "with a changed byte": (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? ~byte : byte)),
  "cut short": (bytes) => bytes.subarray(0, bytes.length >> 1),
  empty: () => "",
  "of zeros": (bytes) => Buffer.alloc(bytes.length),
  "of four zeros, which is its own checksum": () => Buffer.alloc(4),
});

test("a corrupt compile cache is made anew", async (t) => {
  const home = new Home(t);
  const cache = (home.env.WITMOOT_CACHE_DIR = join(home.folder, "cache"));
  // The quick form spares the script engine, which is slow to compile.
  const count = (number) =>
    sized(["call", "vars.set", `{"name": "n", "value": ${number}}`], ["exec", "-e", `tb.vars.set("n", ${number})`]);
  const compiled = () =>
    readdirSync(cache)
      .filter((name) => name.endsWith(".cwasm"))
      .map((name) => join(cache, name));
  await home.run(...count(0));
  assert.ok(compiled().length > 0);

  for (const [number, [what, damage]] of DAMAGES.entries()) {
    const damaged = compiled().map((file) => [file, Buffer.from(damage(readFileSync(file)))]);
    for (const [file, bytes] of damaged) writeFileSync(file, bytes);
    const { status, said } = await attempt(home, count(number + 1));
    assert.equal(status, 0, `${what}: ${said}`);
    assert.ok(
      damaged.every(([file, bytes]) => !bytes.equals(readFileSync(file))),
      `a file ${what} was kept`,
    );
  }

  rmSync(cache, { recursive: true });
  writeFileSync(cache, "A file, where the folder should be");
  const { stdout, said } = await attempt(home, ["call", "vars.get", '{"name": "n"}']);
  assert.equal(JSON.parse(stdout), DAMAGES.length);
  assert.match(said, /not caching code in/);
});
