// Whether anything slows down as a ledger grows. Each row shows the worst of its cases, and prints all to stderr.
// SCALE_ENTRIES=2000,40000 sets the two sizes, which is enough to find what grows.
import assert from "node:assert/strict";
import { withServer } from "./load.js";
import { interleave, median, timed } from "./measure.js";
import { listings, notListings, surveys } from "./scale_reads.js";
import { GrownStore, writes } from "./scale_store.js";

const sizes = (process.env.SCALE_ENTRIES ?? "10000,1000000").split(",").map(Number);
assert.ok(sizes.length === 2 && sizes.every((size) => size > 0), "SCALE_ENTRIES takes two numbers, as in 2000,40000");
const [few, many] = sizes.map((size) => size.toLocaleString("en"));

const reading = (call) => (store) =>
  timed(() => store.run(`n--; if ((await tb.${call}) === undefined) throw new Error("no result")`));

const timeline =
  (...flagsOf) =>
  (store) => {
    const flags = flagsOf.map((flag) => (flag === "MIDDLE" ? String(store.entries() >> 1) : flag));
    return timed(() => assert.ok(store.command("timeline", ...flags).split("\n").length > 20));
  };

const commands = (subjects) => ({
  timeline: timeline(),
  "timeline --json --limit": timeline("--json", "--limit", "100"),
  "timeline --after": timeline("--after", "MIDDLE"),
  "timeline --after --json --limit": timeline("--after", "MIDDLE", "--json", "--limit", "100"),
  "start to first listing": (store) => async () => {
    let server;
    const start = async () => (server = await subjects.witmoot(store.home)).execute("tb.thought.session.list({})");
    const elapsed = await timed(start)();
    await server.close();
    return elapsed;
  },
  "board note": (store) =>
    timed(() => assert.match(store.command("board", "--as", "ann", "note", "Hello"), /note by ann/)),
});

/** From asking for the ledger's stream at its middle to having the twentieth entry after that. */
function resuming(store, port) {
  const middle = store.entries() >> 1;
  return timed(async () => {
    const { body } = await fetch(`http://127.0.0.1:${port}/events`, { headers: { "last-event-id": String(middle) } });
    let received = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      if ((received += text).includes(`id: ${middle + 20}\n`)) return;
    }
    assert.fail(received);
  });
}

/** A read that a new operation adds is not measured by itself, so it stops the row until it has a case or a reason. */
async function checkCoverage({ server }) {
  const { result } = await server.call("witmoot_search", {
    code: `catalog.operations.filter(({ kind }) => kind === "read").map(({ name }) => name)`,
  });
  const covered = [...listings, ...surveys].map((call) => call.split("(")[0]).concat(notListings);
  assert.deepEqual(
    result.filter((name) => !covered.includes(name)),
    [],
    "add these to scale_reads.js",
  );
}

async function compare([small, large], cases, perRound) {
  const figures = [];
  for (const [name, samplerOf] of cases) {
    const samplers = { ours: samplerOf(large), baseline: samplerOf(small) };
    figures.push({ name, ...(await interleave(samplers, { warmUp: 2, rounds: 5, perRound })) });
  }
  return figures;
}

/** The writes of a round depend on each other, so the stores take turns at whole rounds. */
async function compareWrites(stores, rounds = 40) {
  const times = stores.map(() => Object.keys(writes).map(() => []));
  for (let round = 0; round < rounds; round++) {
    for (const [side, store] of stores.entries()) {
      for (const [index, code] of Object.values(writes).entries()) {
        times[side][index].push(await timed(() => store.run(code))());
      }
      store.rounds++;
    }
  }
  return Object.keys(writes).map((name, index) => ({
    name,
    ours: median(times[1][index]),
    baseline: median(times[0][index]),
  }));
}

async function compareStreams([small, large]) {
  const figures = await withServer(small.home, (_, smallPort) =>
    withServer(large.home, (_, largePort) => {
      const samplers = { ours: resuming(large, largePort), baseline: resuming(small, smallPort) };
      return interleave(samplers, { warmUp: 5, rounds: 10, perRound: 5 });
    }),
  );
  return { name: "resuming /events", ...figures };
}

async function measureAll(subjects) {
  const stores = [await GrownStore.withEntries(subjects, sizes[0]), await GrownStore.withEntries(subjects, sizes[1])];
  await checkCoverage(stores[0]);
  // The first status verifies the whole ledger, and leaves the mark that later ones start from.
  stores.forEach((store) => store.command("verify"));
  const reads = (calls) => calls.map((call) => [call, reading(call)]);
  return {
    listings: await compare(stores, reads(listings), 5),
    surveys: await compare(stores, reads(surveys), 1),
    writes: await compareWrites(stores),
    commands: [...(await compare(stores, Object.entries(commands(subjects)), 2)), await compareStreams(stores)],
  };
}

/** Filling a store takes minutes, so the first row that is asked for measures for all. */
let measured;

const row = (group, work) => ({
  name: `scale-${group}`,
  work: `${work}, at ${many} entries`,
  against: `${few} entries`,
  unit: "ms",
  target: 2,
  async measure(subjects) {
    const ratio = ({ ours, baseline }) => ours / baseline;
    const figures = (await (measured ??= measureAll(subjects)))[group].toSorted((a, b) => ratio(b) - ratio(a));
    for (const figure of figures) {
      console.error(`${ratio(figure).toFixed(2)}×\t${figure.ours.toFixed(2)} ms\t${figure.name}`);
    }
    return { ...figures[0], worst: `the worst of ${figures.length} is \`${figures[0].name}\`` };
  },
});

export const scaleRows = [
  row("listings", "Listings and look-ups"),
  row("writes", "Writes, synced"),
  row("commands", "`timeline`, `/events` and starting"),
  row("surveys", "Reads that count or score all that matches"),
];
