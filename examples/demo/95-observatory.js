// One session with branches, a critique and a revision. It comes last, since the console opens on the latest.
const { id } = await tb.thought.session.start({
  title: "Why is the order export slow?",
  description: "The nightly export takes 41 minutes, and finance needs it in 5.",
  tags: ["export", "performance"],
});
const think = (kind, agentName, thoughtType, content, more) =>
  tb.thought[kind]({ agentName, thoughtType, content, ...more });
const explore = (branchId, agentName, type, content, more) =>
  think("branch", agentName, type, content, { branchId, ...more });

await think(
  "forward",
  "planner",
  "question",
  "The nightly export of 2 million orders takes 41 minutes. Where does the time go?",
);
await think("forward", "scout", "finding", "88% of the run is one query per order, each for that order's line items.");
await explore(
  "batching",
  "builder",
  "reasoning",
  "Load the items of 1,000 orders at once: 2,000 queries instead of 2 million.",
);
await explore(
  "replica",
  "scout",
  "reasoning",
  "A read replica would take the load off the primary, with no change to the code.",
);
await explore("batching", "builder", "action_report", "Tried it on the staging copy. The export takes 4 minutes.", {
  actionResult: { success: true, reversible: "yes", tool: "rake export", target: "staging" },
});
await explore(
  "replica",
  "scout",
  "assumption_update",
  "The primary is 80% idle during the run. The cost is round trips, not load.",
  {
    assumptionChange: {
      text: "The primary is overloaded",
      oldStatus: "believed",
      newStatus: "refuted",
      trigger: "CPU graphs",
    },
  },
);
await explore("batching", "builder", "finding", "Memory falls from 3.1 GB to 140 MB, as only one page is held.");

const plan = await think(
  "forward",
  "builder",
  "reasoning",
  "Either way, walk the orders in pages, with LIMIT and OFFSET.",
);
await think("critique", "reviewer", "reasoning", "Orders arrive during the run, so offsets shift and rows repeat.", {
  targetThoughtId: plan.id,
});
await think(
  "revision",
  "builder",
  "synthesis",
  "Page by id inside one snapshot. No row can then repeat or go missing.",
  { targetThoughtId: plan.id },
);
await explore("cache", "planner", "question", "Could we keep yesterday's rows, and export only what changed?", {
  parentThoughtId: 5,
});
await explore("cache", "reviewer", "finding", "Refunds change orders that are months old, so a cache would go stale.");
await think(
  "forward",
  "planner",
  "decision_frame",
  "Batch the queries and page by id. It meets the target with no new server.",
  {
    confidence: "high",
    options: [
      { label: "Batch the queries", selected: true, reason: "4 minutes on staging" },
      { label: "Add a read replica", reason: "As many round trips, and one more server" },
      { label: "Cache old rows", reason: "Refunds would make it stale" },
    ],
  },
);
await think("forward", "builder", "action_report", "Deployed behind a flag. Both files have the same checksum.", {
  actionResult: { success: true, reversible: "yes", tool: "deploy", target: "production" },
});
await think(
  "forward",
  "planner",
  "conclusion",
  "The export takes 4 minutes, down from 41. The cause was an N+1 query.",
);
id;
