// A workspace whose problems are in every state, with reviewed proposals, a consensus and a busy channel.
const { agent, workspace, problem, proposal, consensus, channel } = tb.hub;
const profiles = { planner: "MANAGER", builder: "ARCHITECT", reviewer: "REVIEWER", scout: "RESEARCHER" };
const team = {};
for (const [name, profile] of Object.entries(profiles)) team[name] = (await agent.register({ name, profile })).id;
const { planner, builder, reviewer, scout } = team;

const { id: workspaceId } = await workspace.create({
  name: "Fast order export",
  description: "Get the nightly export of 2 million orders from 41 minutes to under 5",
  agentId: planner,
});
for (const agentId of [builder, reviewer, scout]) await workspace.join({ workspaceId, agentId });
await tb.thought.session.start({ title: "Planning the export work", tags: ["export"] });

const state = async (title, priority, description, ...dependsOn) =>
  (await problem.create({ title, priority, description, dependsOn, workspaceId, agentId: planner })).id;
const profile = await state(
  "Find where the export spends its time",
  "high",
  "Profile one whole run on the staging copy.",
);
const batch = await state(
  "Load line items in batches",
  "critical",
  "Each order makes its own query for its items.",
  profile,
);
const stream = await state(
  "Stream the CSV as it is written",
  "high",
  "The whole file is built in memory, which peaks at **3.1 GB**.",
  profile,
);
const index = await state("Index orders by creation time", "medium", "The date filter scans the table.", profile);
const load = await state(
  "Load-test with a year of orders",
  "high",
  "Run it while the shop takes orders.",
  batch,
  stream,
  index,
);
await state("Roll out behind a flag", "medium", "Compare both files for a week.", load);
await state("Alert when an export takes over 5 minutes", "low", "So that it stays fast.");
const replica = await state("Export from a read replica", "low", "It would take the load off the primary.");

const say = (problemId, agentId, content, ref) => channel.post({ problemId, agentId, content, ref });
await problem.claim({ problemId: profile, agentId: scout });
await say(
  profile,
  planner,
  "Finance needs the file by 06:00, and last night it came at 06:20. Measure before we change anything.",
);
const found = await tb.thought.forward({
  content: "88% of the run is 2 million single-row queries for line items.",
  thoughtType: "finding",
  agentName: "scout",
});
await say(
  profile,
  scout,
  "Profiled on staging:\n\n| Step | Minutes |\n|---|---|\n| Line items | 36 |\n| Reading orders | 3 |\n| Writing CSV | 2 |",
  {
    sessionId: found.sessionId,
    thoughtNumber: found.number,
  },
);
await say(profile, builder, "That is an N+1 in `OrderExporter#rows`. I can load items for a page of orders at a time.");
await say(profile, reviewer, "Page by `id`, not by offset. Orders arrive during the run.");
await problem.update({
  problemId: profile,
  status: "resolved",
  resolution: "One query for each order's items.",
  agentId: scout,
});
await problem.update({
  problemId: replica,
  status: "closed",
  resolution: "The queries would be as many.",
  agentId: planner,
});

await problem.claim({ problemId: batch, agentId: builder });
const { id: batching } = await proposal.create({
  problemId: batch,
  summary: "Load items for 1,000 orders at a time",
  description: "One `WHERE order_id = ANY($1)` for each page. The run takes **4 minutes** on staging.",
  branchRef: found.id,
  sourceBranch: "export-batches",
  agentId: builder,
});
const review = (proposalId, agentId, status, comment) => proposal.review({ proposalId, agentId, status, comment });
await review(
  batching,
  reviewer,
  "changes_requested",
  "Paging by offset repeats rows when an order arrives in mid-run.",
);
await say(batch, builder, "It now pages by `id`, in one snapshot.");
await review(batching, reviewer, "approved", "Both files now have the same checksum.");
await review(batching, scout, "approved_with_suggestions", "Make the page size a setting.");
await proposal.merge({ proposalId: batching, message: "41 minutes became 4.", agentId: planner });

await problem.claim({ problemId: stream, agentId: builder });
const { id: streaming } = await proposal.create({
  problemId: stream,
  summary: "Write each page straight to the upload",
  agentId: builder,
});
await review(
  streaming,
  reviewer,
  "changes_requested",
  "A failed run would leave half a file where finance looks for it.",
);
await problem.claim({ problemId: index, agentId: scout });
const { id: indexing } = await proposal.create({
  problemId: index,
  summary: "Build the index concurrently",
  agentId: scout,
});
await review(indexing, reviewer, "approved", "It takes no lock that checkout needs.");

const { id: consensusId } = await consensus.create({
  decision: "Fix the queries, and add no replica",
  rationale: "Batching meets the target on the hardware that we have.",
  thoughtRef: found.id,
  problemId: batch,
  agentId: planner,
});
for (const agentId of [builder, reviewer]) await consensus.endorse({ consensusId, agentId });
workspaceId;
