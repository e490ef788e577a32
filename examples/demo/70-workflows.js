// A workflow with one run that is done and one that waits for a person, and two schedules.
const at = (x, y) => ({ position: { x: x * 270, y: y * 115 } });
await tb.workflow.create({
  name: "Speed up a page",
  nodes: [
    { id: "task", kind: "entry", label: "A slow page", ...at(0.5, 0) },
    {
      id: "measure",
      kind: "agent",
      agent: "scout",
      label: "Measure it",
      text: "Find where the time goes.",
      ...at(0, 1),
    },
    {
      id: "plan",
      kind: "agent",
      agent: "planner",
      label: "List the options",
      text: "Give three options.",
      ...at(1, 1),
    },
    { id: "rules", kind: "note", label: "House rules", text: "No schema change without a rollback.", ...at(2, 1) },
    { id: "build", kind: "agent", agent: "builder", label: "Propose a change", retries: 1, ...at(0.5, 2) },
    { id: "review", kind: "gate", label: "Ship it?", text: "Is this change safe to ship?", ...at(0.5, 3) },
    { id: "stamp", kind: "script", label: "Stamp it", code: "return `**Approved.**\\n\\n${input}`;", ...at(0.5, 4.2) },
    { id: "result", kind: "output", label: "Release note", ...at(0.5, 5.2) },
  ],
  edges: [
    { from: "task", to: "measure" },
    { from: "task", to: "plan" },
    { from: "measure", to: "build" },
    { from: "plan", to: "build" },
    { from: "rules", to: "build" },
    { from: "build", to: "review" },
    { from: "review", to: "stamp", when: "approved" },
    { from: "stamp", to: "result" },
  ],
});

async function untilGate(input) {
  const { runId } = await tb.workflow.start({ workflow: "Speed up a page", input });
  await tb.workflow.wait({ runId });
  return runId;
}

const runId = await untilGate("The order export takes 41 s for 20,000 orders.");
await tb.workflow.decide({ runId, decision: "approve" });
await tb.workflow.wait({ runId });
await untilGate("The invoice list takes 6 s to open.");

const prompt = "Sum up yesterday's export times.";
await tb.schedule.create({ name: "Morning digest", agent: "scout", prompt, cron: "30 8 * * MON-FRI" });
await tb.schedule.runNow({ schedule: "Morning digest" });
await tb.schedule.wait({ schedule: "Morning digest", number: 1 });
await tb.schedule.create({
  name: "Weekly tune-up",
  workflow: "Speed up a page",
  prompt: "The slowest page of the week.",
  every: "7d",
  paused: true,
});
