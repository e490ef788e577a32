// What the agents know of the shop, and what they remember of the work.
const { entity, relation } = tb.knowledge;

const entities = [
  ["Service", "checkout", "Checkout", "Writes about 9,000 orders a day."],
  ["Service", "finance-job", "Nightly finance job", "Reads the export at 02:00, and matches columns by position."],
  ["Service", "admin", "Admin site", "Its proxy gives up on a request after 60 s."],
  ["Table", "orders", "orders", "200,000 rows, with no index on `created_at`."],
  ["Table", "line-items", "line_items", "1.1 million rows."],
  ["Table", "customers", "customers"],
  ["Finding", "n-plus-one", "One query per order", "It takes 43 s of the export's 48 s."],
  ["Finding", "buffering", "Whole file in memory", "The process peaks at 1.4 GB."],
  ["Finding", "table-scan", "Date filter scans the table"],
  ["Technique", "batching", "Batched loading", "1,000 orders a query was fastest of the sizes tried."],
  ["Technique", "streaming", "Streaming", "The first byte leaves after one batch."],
  ["Technique", "keyset", "Keyset pagination"],
  ["Decision", "no-cache", "Do not cache exports", "Refunds change old orders, so a cached file goes wrong."],
  [
    "Service",
    "order-export",
    "Order export",
    "Takes **48 s** for a year of orders.",
    "Batching brought it down to 6 s.",
  ],
];
for (const [type, id, name, ...observations] of entities) {
  await entity.create({ type, id, name, observations, createdBy: type === "Decision" ? "planner" : "scout" });
}

const relations = `order-export READS orders, order-export READS line-items, order-export READS customers,
  checkout WRITES orders, checkout WRITES line-items, finance-job CALLS order-export, admin CALLS order-export,
  n-plus-one SLOWS order-export, buffering SLOWS order-export, table-scan SLOWS orders, batching FIXES n-plus-one,
  streaming FIXES buffering, keyset FIXES table-scan, no-cache CONCERNS order-export`;
for (const line of relations.split(",")) {
  const [source, type, target] = line.trim().split(" ");
  await relation.create({ source, type, target });
}

const review = { agent: "reviewer", session: "review" };
const memories = [
  { value: "Staging has only 2,000 orders, so timings there say little.", tags: ["lesson"], key: { agent: "scout" } },
  {
    value: "Build indexes concurrently: a plain build blocked checkout for four minutes.",
    tags: ["lesson", "database"],
    key: { agent: "builder" },
  },
  {
    value: "The finance job matches columns by position, so never reorder them.",
    query: "Changing the export's format",
    tags: ["constraint"],
    links: ["entity:Service:finance-job"],
  },
  { value: "Why is the new export still slow for December?", key: review },
  { value: "Gift orders have up to 400 line items each, which overflows a batch.", tags: ["finding"], key: review },
  {
    value: "The order export was slow because it ran one query per order. Batching took it from 48 s to 6 s.",
    tags: ["finding", "performance"],
    key: { agent: "builder" },
    links: ["entity:Service:order-export"],
  },
];
await tb.memory.storeMany({ items: memories.map((memory) => ({ ...memory, shared: true })) });
