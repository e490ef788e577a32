// What recording costs, against the same server with it turned off.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, timed } from "./measure.js";

function row(name, work, target, sample, rounds) {
  async function measure(subjects) {
    const home = subjects.home();
    writeFileSync(join(home, "config.toml"), "[replay]\nrecord = false\n");
    const [recording, plain] = [await subjects.witmoot(), await subjects.witmoot(home)];
    return interleave({ ours: timed(() => sample(recording)), baseline: timed(() => sample(plain)) }, rounds);
  }
  return { name, work, against: "with recording off", unit: "ms", target, measure };
}

const many = { warmUp: 1100, rounds: 30, perRound: 50 };
const read = (server) => server.execute("return (await tb.thought.session.list()).sessions.length");

export const replayRows = [
  row("recorded-read", "A script that only reads", 1.05, read, many),
  row("recorded-thought", "One thought, recorded and synced", 1.15, (server) => server.think(), many),
];
