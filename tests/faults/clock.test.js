// The wall clock goes back under a running server, by way of libfaketime.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../mcp/support/home.js";
import { Diary, test } from "./support.js";

async function withClock(t, limits) {
  const home = new Home(t, limits);
  const file = join(home.folder, "clock");
  const shift = (offset) => (writeFileSync(`${file}.new`, offset), renameSync(`${file}.new`, file));
  shift("+0");
  const library = execFileSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim();
  const env = { LD_PRELOAD: library, FAKETIME_TIMESTAMP_FILE: file, FAKETIME_NO_CACHE: "1", DONT_FAKE_MONOTONIC: "1" };
  const diary = await Diary.open(home);
  return { diary, shift, client: await diary.connect({ env }) };
}

test("writes keep their order and verify, while their times go back", async (t) => {
  const { diary, shift, client } = await withClock(t);
  for (const offset of ["+0", "-1h", "-400d", "+0"]) {
    shift(offset);
    assert.equal(await diary.write(client), undefined);
  }
  await diary.check();
  assert.deepEqual(await diary.stored(), ["1", "1", "2", "2", "3", "3", "4", "4"]);
  const [now, hourAgo, yearAgo] = (await diary.home.timeline()).slice(1).map(({ time }) => Date.parse(time));
  assert.ok(yearAgo < hourAgo && hourAgo < now, "the clock did not go back");
});

test("cursors miss nothing that is written after the clock went back", async (t) => {
  const { shift, client } = await withClock(t);
  const { problemId, cursor, since } = await client.evaluate(`
    const { id: problemId } = await tb.hub.problem.create({ title: "Before" });
    const { createdAt: since } = await tb.hub.channel.post({ problemId, content: "Before" });
    return { problemId, since, cursor: (await tb.hub.workspace.digest()).cursor };`);
  const post = (content) =>
    client.evaluate(`tb.hub.channel.post({ problemId: "${problemId}", content: "${content}" })`);
  const read = async (from) =>
    (await client.evaluate(`tb.hub.channel.read(${JSON.stringify({ problemId, ...from })})`)).messages.map(
      ({ content }) => content,
    );

  // Stamps bridge up to an hour. Numbers and cursors bridge anything.
  shift("-30m");
  await post("Earlier");
  assert.deepEqual(await read({ since }), ["Earlier"]);
  shift("-1d");
  await post("Much earlier");
  assert.deepEqual(await read({ start: 2 }), ["Earlier", "Much earlier"]);
  const { events } = await client.evaluate(`tb.hub.wait({ after: ${JSON.stringify(cursor)}, timeoutMs: 0 })`);
  assert.deepEqual(
    events.map(({ type }) => type),
    ["message_posted", "message_posted"],
  );
});

test("timers and the time limit do not wait for the clock to catch up", async (t) => {
  const { shift, client, diary } = await withClock(t, { time: "3s" });
  const [slept, spun] = [
    "const start = Date.now(); while (Date.now() >= start) await new Promise((wake) => setTimeout(wake, 20)); 'woke'",
    "for (;;);",
  ].map((code) => client.execute(`await tb.vars.set("started", 1); ${code}`));
  // Again and again, so that each run sees it happen.
  let days = 0;
  const shifting = setInterval(() => shift(`-${++days}d`), 50);
  diary.home.atEnd(() => clearInterval(shifting));
  assert.equal((await slept).result, "woke");
  assert.match((await spun).error, /the `time` limit/);
});
