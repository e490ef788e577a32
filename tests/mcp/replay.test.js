// Recordings that a server makes, whose store stays open.
import assert from "node:assert/strict";
import { Home, eventually } from "./support/home.js";
import { connect, test } from "./support/wire.js";

const THINK = "await tb.thought.forward({ content: `Rolled ${Math.random()}` });";

test("a server's recordings reach the disk with no later write, and overlapping runs keep theirs apart", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "stdio" });
  const scripts = [
    `${THINK} return Date.now()`,
    // These two end after their writes are on disk, the second once the store's writer has gone to sleep.
    `${THINK} return tb.thought.session.list()`,
    `${THINK} await new Promise((wake) => setTimeout(wake, 1000)); return crypto.randomUUID()`,
  ];
  const replies = await Promise.all(scripts.map((code) => wire.execute(code)));
  assert.equal((await wire.execute("tb.thought.session.list()")).runId, undefined);

  await eventually("all are listed", async () => JSON.parse(await home.run("runs", "--json")).length === 3);
  wire.server.kill("SIGKILL");
  await wire.server.exited;
  for (const { runId, result } of replies) {
    const [{ verdict, ending }] = JSON.parse(await home.run("replay", runId, "--json"));
    assert.deepEqual([verdict, JSON.parse(ending.json)], ["identical", result]);
  }
});

test("a secret that is set while the server runs is kept out of later recordings", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "stdio" });
  for (const [name, value] of Object.entries({ FIRST: "first-secret", SECOND: "second-secret" })) {
    const setting = home.spawn(["secret", "set", name]);
    setting.stdin.end(value);
    assert.equal(await setting.exited, 0);
    const { runId } = await wire.execute(`${THINK} return "${value}"`);
    await eventually("it is listed", async () => (await home.run("runs")).includes(runId));
    assert.match(await home.run("runs", "show", runId, "--code"), /return "\[secret\]"$/);
  }
});
