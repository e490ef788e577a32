// The speed targets. A row's `measure` gives Witmoot's figure and the baseline's; their ratio may be at most `target`.
import { homeWithPlugins, queries, serverWithOperations } from "./catalogs.js";
import { interleave, residentMegabytes, timed } from "./measure.js";

async function repeat(count, work) {
  for (let i = 0; i < count; i++) await work();
}

/** The result is a recorded thought, so Witmoot's time includes opening its store, loading the plugin and a sync. */
const firstResult = (start) => async () => {
  let server;
  const elapsed = await timed(async () => (server = await start()).think())();
  await server.close();
  return elapsed;
};

export const kernelRows = [
  {
    name: "trivial",
    work: "A trivial script in a fresh sandbox",
    against: "one peer call",
    unit: "ms",
    target: 1,
    async measure(subjects) {
      const [witmoot, peer] = [await subjects.witmoot(), await subjects.peer()];
      const samplers = { ours: timed(witmoot.trivial), baseline: timed(peer.think) };
      return interleave(samplers, { warmUp: 2000, rounds: 40, perRound: 100 });
    },
  },
  {
    name: "thought",
    work: "One thought, synced to disk",
    against: "a ping + a bare synced commit",
    unit: "ms",
    target: 3,
    async measure(subjects) {
      const witmoot = await subjects.witmoot();
      const samplers = { ours: timed(witmoot.think), ping: timed(witmoot.ping), commit: subjects.syncedCommit() };
      // Syncs are dearer until the write-ahead log has reached its full size, at a thousand pages.
      const { ours, ping, commit } = await interleave(samplers, { warmUp: 1100, rounds: 30, perRound: 50 });
      return { ours, baseline: ping + commit };
    },
  },
  {
    name: "chain",
    work: "100 thoughts in one script, synced",
    against: "100 peer calls",
    unit: "ms",
    target: 1,
    async measure(subjects) {
      const [witmoot, peer] = [await subjects.witmoot(), await subjects.peer()];
      const samplers = {
        ours: timed(() => witmoot.thinkInOneScript(100)),
        baseline: timed(() => repeat(100, peer.think)),
      };
      return interleave(samplers, { warmUp: 20, rounds: 40, perRound: 1 });
    },
  },
  {
    name: "long-session",
    work: "The 100,000th thought of a session",
    against: "the 100th",
    unit: "ms",
    target: 1.5,
    async measure(subjects) {
      // Each has its own store, so the ratio includes the cost of a large store as well as of a long session.
      const [long, short] = [await subjects.witmoot(), await subjects.witmoot()];
      await repeat(200, () => long.thinkInOneScript(500));
      const perRound = 50;
      let samples = 0;
      const samplers = {
        ours: timed(long.think),
        // Thoughts 76 to 125 of a new session in each round.
        async baseline() {
          if (samples++ % perRound === 0) {
            await short.startSession();
            await short.thinkInOneScript(75);
          }
          return timed(short.think)();
        },
      };
      return interleave(samplers, { warmUp: 4 * perRound, rounds: 12, perRound });
    },
  },
  {
    name: "start",
    work: "Start to first result, cache warm",
    against: "the peer",
    unit: "ms",
    target: 0.2,
    measure(subjects) {
      const home = subjects.home();
      const samplers = {
        ours: firstResult(() => subjects.witmoot(home)),
        baseline: firstResult(() => subjects.peer()),
      };
      return interleave(samplers, { warmUp: 2, rounds: 15, perRound: 1 });
    },
  },
  {
    name: "many-plugins",
    work: "Start to first result, 200 plugins installed",
    against: "none installed",
    unit: "ms",
    target: 1.5,
    measure(subjects) {
      const [full, empty] = [homeWithPlugins(subjects, 200), subjects.home()];
      const samplers = {
        ours: firstResult(() => subjects.witmoot(full)),
        baseline: firstResult(() => subjects.witmoot(empty)),
      };
      return interleave(samplers, { warmUp: 2, rounds: 30, perRound: 1 });
    },
  },
  {
    name: "find",
    work: "`catalog.find` over 10,000 operations",
    against: "100 operations",
    unit: "ms",
    target: 5,
    async measure(subjects) {
      const [large, small] = [await serverWithOperations(subjects, 10_000), await serverWithOperations(subjects, 100)];
      // A run makes several look-ups, so that the round trip does not hide their cost.
      const perFind = (server) => async () => (await timed(server.findAll)()) / queries.length;
      return interleave({ ours: perFind(large), baseline: perFind(small) }, { warmUp: 20, rounds: 20, perRound: 10 });
    },
  },
  {
    name: "memory",
    work: "Memory after 1,000 runs",
    against: "the peer",
    unit: "MB",
    target: 0.5,
    measure(subjects) {
      const afterRuns = (start) => async () => {
        const server = await start();
        await repeat(1000, server.think);
        const megabytes = residentMegabytes(server.pid);
        await server.close();
        return megabytes;
      };
      const samplers = { ours: afterRuns(() => subjects.witmoot()), baseline: afterRuns(() => subjects.peer()) };
      // The warm-up fills the compile cache.
      return interleave(samplers, { warmUp: 1, rounds: 3, perRound: 1 });
    },
  },
];
