// The speed targets of resident agents. A turn's overhead is its time less that of the same request sent bare.
import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { interleave, median, timed } from "./measure.js";

const rounds = 7;
const turns = 206;
/** The turns around this one, so that each round gives several samples. */
const around = (turn, values) => values.slice(turn - 6, turn + 5);

async function withAgent(subjects, measure) {
  const model = new Worker(new URL("./agent_model.js", import.meta.url));
  try {
    const [url] = await once(model, "message");
    const home = subjects.home();
    subjects.command(home, ["provider", "add", "bench", "--base-url", url]);
    // The default of three would make the fourth sub-agent wait for the limit, and not for us.
    appendFileSync(join(home, "config.toml"), "\n[models]\nat-once = 4\n");
    const { execute } = await subjects.witmoot(home);
    await execute(`return tb.agent.create({ name: "ada", model: "bench:instant", prompt: "Be brief." })`);

    const taken = async () => (model.postMessage(null), (await once(model, "message"))[0]);
    /** The milliseconds from sending the message to having the reply, as a script sees them. */
    const chat = async (message, conversation) => {
      const { reply, ms } = await execute(`
        const began = performance.now();
        const { runId } = await tb.agent.chat(${JSON.stringify({ agent: "ada", message, conversation })});
        const { reply, error } = await tb.agent.wait({ runId });
        return { reply: reply ?? error, ms: performance.now() - began };`);
      assert.equal(reply, "Done.");
      return ms;
    };
    /** Sends the same requests with nothing around them, and times each. */
    const sendBare = async (requests) => {
      const times = [];
      for (const { body } of requests) times.push(await timed(() => post(`${url}/chat/completions`, body))());
      await taken();
      return times;
    };
    return await measure({ chat, taken, sendBare });
  } finally {
    await model.terminate();
  }
}

async function post(url, body) {
  const sent = request(url, { method: "POST", headers: { "content-type": "application/json" } });
  const [response] = await once(sent.end(body), "response");
  assert.ok(Buffer.concat(await response.toArray()).includes("[DONE]"));
}

/** One run in which the model runs a script at each turn. A turn lasts from one request to the next. */
async function toolTurns({ chat, taken }) {
  await chat(`loop ${turns}`);
  const requests = await taken();
  assert.equal(requests.length, turns + 1);
  return { requests: requests.slice(0, -1), times: requests.slice(1).map(({ at }, turn) => at - requests[turn].at) };
}

/** One conversation in which each message is a run of one turn. */
async function chatTurns({ chat, taken }, round) {
  const times = [];
  for (let turn = 0; turn < turns; turn++) times.push(await chat(`Message ${turn}`, `bench-${round}`));
  const requests = await taken();
  assert.equal(JSON.parse(requests.at(-1).body).messages.length, 2 * turns);
  return { requests, times };
}

/** Medians over the rounds after the first, which warms both sides up. */
function overheads(subjects, takeTurns) {
  return withAgent(subjects, async (bench) => {
    const samples = { early: [], late: [], bare: [] };
    for (let round = 0; round <= rounds; round++) {
      const { requests, times } = await takeTurns(bench, round);
      const bare = await bench.sendBare(requests);
      const overhead = times.map((time, turn) => time - bare[turn]);
      if (round === 0) continue;
      samples.early.push(...around(10, overhead));
      samples.late.push(...around(200, overhead));
      samples.bare.push(...around(10, bare));
    }
    return { early: median(samples.early), late: median(samples.late), bare: median(samples.bare) };
  });
}

const turnRows = (name, what, takeTurns) => [
  {
    name: `agent-${name}`,
    work: `Overhead of ${what}`,
    against: "its bare HTTP request",
    unit: "ms",
    target: 5,
    async measure(subjects) {
      const { early, bare } = await overheads(subjects, takeTurns);
      return { ours: early, baseline: bare };
    },
  },
  {
    name: `agent-${name}-200`,
    work: "The same at turn 200",
    against: "turn 10",
    unit: "ms",
    target: 2,
    async measure(subjects) {
      const { early, late } = await overheads(subjects, takeTurns);
      return { ours: late, baseline: early };
    },
  },
];

export const agentRows = [
  ...turnRows("turn", "an agent's turn, with its script", toolTurns),
  ...turnRows("chat", "a message to an agent, from chat to reply", chatTurns),
  {
    name: "agent-delegates",
    work: "A run with four sub-agents, whose model takes 200 ms",
    against: "one sub-agent",
    unit: "ms",
    target: 1.5,
    measure: (subjects) =>
      withAgent(subjects, ({ chat, taken }) => {
        const split = (count) => async () => {
          const ms = await chat(`split ${count} 200`);
          assert.equal((await taken()).length, count + 2);
          return ms;
        };
        return interleave({ ours: split(4), baseline: split(1) }, { warmUp: 2, rounds, perRound: 2 });
      }),
  },
];
