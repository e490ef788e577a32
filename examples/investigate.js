// Reasons about a slow service: a first guess, two alternatives, a correction and a decision.
// Run it with `witmoot exec examples/investigate.js`, or give it to the execute tool.
const problem = await tb.thought.forward({
  sessionTitle: "Slow requests after each deploy",
  content: "For ten minutes after each deploy, the slowest requests take four times as long.",
});
const guess = await tb.thought.forward({ content: "The migrations probably lock a table." });

// Both branches are recorded, or neither.
const alternatives = {
  "cold-cache": "New instances start with an empty cache: its hit rate falls from 96% to 40%.",
  "noisy-neighbour": "Old and new instances share machines, but those stay half idle.",
};
await tb.batch(
  Object.entries(alternatives).map(([branchId, content]) => ({
    op: "thought.branch",
    args: { parentThoughtId: problem.id, branchId, content },
  })),
);

// The guess stays on the ledger, beside its correction.
await tb.thought.revision({ targetThoughtId: guess.id, content: "Deploys with no migration are just as slow." });

const decision = await tb.thought.forward({
  content: "Fill the cache before an instance takes traffic.",
  thoughtType: "decision_frame",
  confidence: "high",
  options: [
    { label: "Warm the cache", selected: true },
    { label: "Add machines", selected: false, reason: "The present ones are half idle." },
  ],
  nextThoughtNeeded: false,
});

const { session, thoughts } = await tb.thought.session.get({ sessionId: problem.sessionId });
for (const { number, branchId, kind, content } of thoughts) {
  console.log(`${branchId ?? "main"} ${number} (${kind}): ${content}`);
}

({
  title: session.title,
  branches: thoughts.flatMap(({ branchId }) => branchId ?? []),
  decisions: decision.audit.decisions.total,
});
