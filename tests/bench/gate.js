// What approval rules and reading the past cost.
import assert from "node:assert/strict";
import { interleave, timed } from "./measure.js";

export const gateRows = [
  {
    name: "approval-rules",
    work: "Recording a thought, with 50 approval rules for other operations",
    against: "no rules",
    unit: "ms",
    target: 1.1,
    async measure(subjects) {
      const home = subjects.home();
      subjects.command(home, ["approvals", "require", ...Array.from({ length: 50 }, (_, at) => `mcp.server${at}.*`)]);
      const [ruled, free] = [await subjects.witmoot(home), await subjects.witmoot()];
      const samplers = { ours: timed(() => ruled.think()), baseline: timed(() => free.think()) };
      return interleave(samplers, { warmUp: 200, rounds: 10, perRound: 100 });
    },
  },
  {
    name: "past",
    work: "`exec --at` reading one collection, among 100,000 entries of others",
    against: "`verify` of that store",
    unit: "ms",
    target: 1,
    async measure(subjects) {
      const home = subjects.home();
      const server = await subjects.witmoot(home);
      await server.execute(`await tb.knowledge.entity.create({ type: "Concept", id: "kept" })`);
      for (let i = 0; i < 200; i++) await server.thinkInOneScript(500);
      await server.execute(`await tb.knowledge.entity.delete({ type: "Concept", id: "kept" })`);
      await server.close();
      const code = `return (await tb.knowledge.entity.get({ type: "Concept", id: "kept" })).id`;
      const look = () => JSON.parse(subjects.command(home, ["exec", "--at", "100000", "-e", code])).result;
      const samplers = {
        ours: timed(() => assert.equal(look(), "kept")),
        baseline: timed(() => subjects.command(home, ["verify"])),
      };
      return interleave(samplers, { warmUp: 1, rounds: 5, perRound: 1 });
    },
  },
];
