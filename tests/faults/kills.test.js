// Two servers share a store, each with eight writers, and are killed in turn at any moment.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, Home } from "../mcp/support/home.js";
import { Diary, sized, test } from "./support.js";

const KILLS = sized(10, 200);

test(`${KILLS} kill -9s under load lose nothing that was acknowledged`, async (t) => {
  const diary = await Diary.open(new Home(t));
  const errors = [];

  async function startUnderLoad() {
    const client = await diary.connect();
    // Requests may be under way when the pipe's other end dies.
    client.server.stdin.on("error", () => {});
    const writer = async (bytes) => {
      for (;;) await diary.write(client, bytes).then((error) => error && errors.push(error));
    };
    [0, 0, 0, 0, 0, 0, 200, 5000].forEach(writer);
    return client;
  }

  const clients = [await startUnderLoad(), await startUnderLoad()];
  for (let kill = 0; kill < KILLS; kill++) {
    const { server, received } = clients[kill % 2];
    await eventually("the server has answered writes", () => received.length > 8);
    await sleep((kill * 37) % 60);
    server.kill("SIGKILL");
    assert.equal(await server.exited, "SIGKILL");
    // The last two are not replaced, so that the store is also opened after a crash with nobody in it.
    if (kill < KILLS - 2) clients[kill % 2] = await startUnderLoad();
  }
  assert.deepEqual(errors, []);
  await diary.check();
  t.diagnostic(`${diary.acknowledged.size} writes were acknowledged`);
});
