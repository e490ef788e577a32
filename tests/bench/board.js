// The board's speed targets. Each figure of ours is a whole command, from the start of its process to the end.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { targetFolder } from "../mcp/support/paths.js";
import { interleave, timed } from "./measure.js";
import { thoughtText } from "./subjects.js";

const NOTES_PER_SCRIPT = 100;

/** A home whose board has this many notes, each in a ledger entry of its own. */
async function homeWithNotes(subjects, notes) {
  const home = subjects.home();
  const server = await subjects.witmoot(home);
  for (let written = 0; written < notes; written += NOTES_PER_SCRIPT) {
    await server.execute(`
      for (let i = 1; i <= ${NOTES_PER_SCRIPT}; i++) {
        await tb.board.note({ text: "${thoughtText} " + (${written} + i) });
      }`);
  }
  await server.close();
  return home;
}

/** A sampler of a command that has to find the whole board intact. */
function checking(subjects, home, command, notes) {
  return timed(() => {
    const { chain } = JSON.parse(subjects.command(home, ["board", command, "--json"]));
    assert.deepEqual([chain.ok, chain.length], [true, notes]);
  });
}

export const boardRows = [
  {
    name: "board-note",
    work: "`witmoot board note`, synced",
    against: "`node -e 0`",
    unit: "ms",
    target: 0.5,
    measure(subjects) {
      const home = subjects.home();
      let notes = 0;
      const note = () => subjects.command(home, ["board", "--as", "bench", "note", thoughtText]);
      const samplers = {
        ours: timed(() => assert.equal(note(), `#${++notes} note by bench\n`)),
        baseline: timed(() => execFileSync(process.execPath, ["-e", "0"], { env: {}, stdio: "pipe" })),
      };
      return interleave(samplers, { warmUp: 5, rounds: 20, perRound: 3 });
    },
  },
  {
    name: "board-status",
    work: "`witmoot board status` at 100,000 entries",
    against: "100 entries",
    unit: "ms",
    target: 1.5,
    async measure(subjects) {
      const status = async (notes) => checking(subjects, await homeWithNotes(subjects, notes), "status", notes);
      const samplers = { ours: await status(100_000), baseline: await status(100) };
      // The first status verifies the whole ledger, and leaves the checkpoint that the others start from.
      return interleave(samplers, { warmUp: 3, rounds: 20, perRound: 3 });
    },
  },
  {
    name: "board-verify",
    work: "`witmoot board verify` at 100,000 entries",
    against: "reading and hashing the same rows",
    unit: "ms",
    target: 3,
    async measure(subjects) {
      const home = await homeWithNotes(subjects, 100_000);
      const yardstick = join(targetFolder, "release", "examples", "read-and-hash");
      const database = join(home, "projects", "bench", "store.db");
      const samplers = {
        ours: checking(subjects, home, "verify", 100_000),
        // Timed inside its own process.
        baseline: () => Number(execFileSync(yardstick, [database], { input: "\n", encoding: "utf8" })),
      };
      return interleave(samplers, { warmUp: 1, rounds: 7, perRound: 1 });
    },
  },
];
