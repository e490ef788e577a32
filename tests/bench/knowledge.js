// The knowledge graph against MCP's reference memory server, with the same entities in both.
import assert from "node:assert/strict";
import { interleave, timed } from "./measure.js";

const size = 100_000;
const perScript = 500;
const types = ["service", "library", "person", "decision", "incident"];
const topics = ["cache", "queue", "schema", "deploy", "index", "token", "backup", "quota", "mirror", "ledger"];
const topicOf = (number) => topics[number % topics.length];
const tickets = size / 10;

/** Its ticket is shared by ten entities, and its topic by a tenth of them all. */
const entityNumbered = (number) => ({
  name: `Component ${number}`,
  entityType: types[number % types.length],
  observations: [
    `The ${topicOf(number)} was slow after the last release`,
    `Tracked as ticket${String(number % tickets).padStart(5, "0")}`,
  ],
});

const creation = ({ name, entityType, observations }) => ({ type: entityType, name, observations });

async function bothFilled(subjects) {
  const entities = Array.from({ length: size }, (_, number) => entityNumbered(number));
  const [witmoot, peer] = [await subjects.witmoot(), await subjects.memoryServer(entities)];
  for (let start = 0; start < size; start += perScript) {
    const batch = JSON.stringify(entities.slice(start, start + perScript).map(creation));
    await witmoot.execute(`await tb.batch(${batch}.map((args) => ({ op: "knowledge.entity.create", args })))`);
  }
  assert.equal(await witmoot.execute("return (await tb.knowledge.graph.stats()).entityCount"), size);
  return { witmoot, peer };
}

/** A sampler that passes its work 0, then 1, and so on, so that no call repeats the one before. */
function counting(work) {
  let count = 0;
  return timed(() => work(count++));
}

const row = (name, work, samplersOf) => ({
  name,
  work: `${work}, among 100,000 entities`,
  against: "the memory server",
  unit: "ms",
  target: 0.05,
  measure: async (subjects) =>
    interleave(samplersOf(await bothFilled(subjects)), { warmUp: 3, rounds: 5, perRound: 5 }),
});

/** Witmoot gives the best ten, ranked. The memory server has no ranks or pages, and gives every match. */
const searching =
  (queryOf, matches) =>
  ({ witmoot, peer }) => ({
    ours: counting(async (count) => {
      const { hits } = await witmoot.execute(`return tb.knowledge.search({ query: "${queryOf(count)}" })`);
      assert.equal(hits.filter(({ excerpts }) => excerpts[0].includes(queryOf(count))).length, 10);
    }),
    baseline: counting(async (count) => {
      assert.equal((await peer.call("search_nodes", { query: queryOf(count) })).entities.length, matches);
    }),
  });

export const knowledgeRows = [
  row("graph-add", "Adding an entity with two observations", ({ witmoot, peer }) => ({
    ours: counting(async (count) => {
      const args = creation(entityNumbered(size + count));
      assert.equal(
        (await witmoot.execute(`return tb.knowledge.entity.create(${JSON.stringify(args)})`)).name,
        args.name,
      );
    }),
    baseline: counting(async (count) => {
      assert.equal((await peer.call("create_entities", { entities: [entityNumbered(size + count)] })).length, 1);
    }),
  })),
  row(
    "graph-search",
    "Searching for a word that 10 have",
    searching((count) => `ticket0${1000 + count * 97}`, 10),
  ),
  row("graph-search-common", "Searching for a word that 10,000 have", searching(topicOf, size / topics.length)),
];
