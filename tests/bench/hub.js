// The hub's speed target.
import assert from "node:assert/strict";
import { interleave, timed } from "./measure.js";
import { thoughtText } from "./subjects.js";

/** A new problem's channel. Each post checks the number that its message got. */
async function openChannel(server) {
  const { id } = await server.execute(`return tb.hub.problem.create({ title: "Benchmark", recordThought: false })`);
  let messages = 0;
  return async function post(count = 1) {
    const number = await server.execute(`
      let last;
      for (let i = 1; i <= ${count}; i++) {
        last = await tb.hub.channel.post({ problemId: "${id}", content: "${thoughtText} " + (${messages} + i) });
      }
      return last.number;`);
    assert.equal(number, (messages += count));
  };
}

export const rows = [
  {
    name: "long-channel",
    work: "Posting to a channel of 100,000 messages",
    against: "an empty channel",
    unit: "ms",
    target: 1.5,
    async measure(subjects) {
      // Each has its own store, so the ratio includes the cost of a large store as well as of a long channel.
      const [large, small] = [await subjects.witmoot(), await subjects.witmoot()];
      const postToLong = await openChannel(large);
      for (let i = 0; i < 200; i++) await postToLong(500);
      const samplers = {
        ours: timed(postToLong),
        baseline: async () => timed(await openChannel(small))(),
      };
      return interleave(samplers, { warmUp: 300, rounds: 12, perRound: 50 });
    },
  },
];
