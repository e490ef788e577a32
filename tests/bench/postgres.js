// The speed target of a store in PostgreSQL.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Postgres } from "../mcp/support/postgres.js";
import { interleave, timed } from "./measure.js";
import { thoughtText } from "./subjects.js";

export const postgresRows = [
  {
    name: "postgres",
    work: "One thought, committed to PostgreSQL on loopback",
    against: "a bare committed insert",
    unit: "ms",
    target: 5,
    async measure(subjects) {
      const postgres = await Postgres.start();
      try {
        const home = subjects.home();
        writeFileSync(join(home, "config.toml"), `[store]\nurl = "${postgres.url}"\n`);
        // A team has a system store, and each run reads its head.
        subjects.command(home, ["plugin", "disable", "notebook"]);
        const witmoot = await subjects.witmoot(home);
        const samplers = { ours: timed(witmoot.think), baseline: postgres.committedInsert(thoughtText) };
        const medians = await interleave(samplers, { warmUp: 500, rounds: 30, perRound: 50 });
        await witmoot.close();
        return medians;
      } finally {
        await postgres.close();
      }
    },
  },
];
