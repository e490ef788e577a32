// The board, halfway through the work: tasks in every column, each kind of conflict, and commits that await review.
const { decision, file, gate, git, handoff, risk, session, task } = tb.board;

const sessions = [
  ["scout", "Profile the export", { provider: "google", cli: "gemini-cli" }],
  ["planner", "Plan the week's work", { provider: "anthropic", cli: "claude-code" }],
  ["reviewer", "Review the batched query", { provider: "openai", cli: "codex" }],
  ["builder", "Stream the CSV", { provider: "anthropic", cli: "claude-code" }],
];
for (const [agent, label, via] of sessions) await session.start({ agent, label, via });

const tasks = [
  ["profile", "Profile the export on 200,000 orders", "export", "low", "scout", 100],
  ["batch-items", "Load line items in batches of 1,000", "export", "medium", "builder", 100],
  ["stream-csv", "Stream the CSV instead of building it in memory", "export", "high", "builder", 65],
  ["golden-file", "Compare old and new exports byte for byte", "tests", "medium", "reviewer", 40],
  ["created-index", "Index orders by creation time", "database", "high", "builder", 20],
  ["replica", "Read exports from the replica", "database", "medium", "scout", 0],
  ["progress-bar", "Show progress on the export page", "admin", "low", "planner", 0],
  ["slow-alert", "Alert when an export takes over 10 s", "export", "low"],
  ["cancel", "Let staff cancel a running export", "admin", "medium"],
  ["runbook", "Update the finance team's runbook", "docs"],
];
for (const [key, title, project, riskLevel, agent, percent] of tasks) {
  await task.define({ key, title, project, riskLevel, agent: "planner" });
  if (agent) await task.claim({ key, agent });
  if (percent) await task.progress({ ref: key, percent, agent });
}
await task.define({
  key: "stream-csv",
  description: "The export holds **1.4 GB** before it sends a byte. Write each batch to the response as it arrives.",
  impact: "The export route, and the nightly finance job",
  agent: "planner",
});
await task.assign({ ref: "stream-csv", to: "reviewer", agent: "planner" });
await task.assign({ ref: "slow-alert", to: "scout", agent: "planner" });
await task.setStatus({ ref: "created-index", status: "blocked", agent: "builder" });
await task.claim({ key: "golden-file", agent: "builder" });

await file.claim({
  glob: "src/export/**",
  reason: "Rewriting the writer",
  task: "stream-csv",
  ttlSeconds: 86400,
  agent: "builder",
});
await file.claim({
  glob: "src/export/*.test.js",
  reason: "Adding the comparison",
  task: "golden-file",
  ttlSeconds: 86400,
  agent: "reviewer",
});
for (const path of ["src/export/csv.js", "src/export/route.js"])
  await file.changed({ path, task: "stream-csv", agent: "builder" });
await file.changed({ path: "src/export/csv.js", task: "golden-file", agent: "reviewer" });

await risk.flag({
  title: "A failure in mid-stream leaves a file that looks complete",
  severity: "high",
  task: "stream-csv",
  agent: "reviewer",
});
await risk.flag({
  title: "Building the index locks orders unless it is concurrent",
  task: "created-index",
  agent: "scout",
});
await decision.add({
  title: "Page by key, not by offset",
  rationale: "With `OFFSET`, the last page reads every row before it.",
  relatedTasks: ["stream-csv"],
  agent: "builder",
});

// The repository's latest commits, as far back as it has any.
const commits = [
  ["builder", false],
  ["builder", true],
  ["scout", true],
  ["reviewer", true],
];
for (const [back, [agent, isApproved]] of commits.entries()) {
  const rev = `HEAD~${back}`;
  if (!(await git.explain({ rev }).catch(() => null))) break;
  await git.link({ rev, agent });
  if (isApproved) await gate.review({ rev, reviewerType: "human", name: "maintainer" });
}

await handoff.send({
  to: "builder",
  summary: "Nine tenths of the time is one query per order",
  task: "profile",
  agent: "scout",
});
await session.stop({ agent: "scout" });
