// Gives every built-in plugin that keeps records some to keep. It runs once, when a set is made.
async () => {
  const ids = {};
  const first = await tb.thought.forward({ content: "The nightly export overruns. Größe: 大 🐢" });
  ids.session = first.sessionId;
  await tb.thought.branch({ parentThoughtId: first.id, branchId: "batching", content: "Fetch in batches." });

  ids.workspace = (await tb.hub.workspace.create({ name: "Exports", description: "Making them quick" })).id;
  ids.problem = (await tb.hub.problem.create({ title: "Nightly export overruns", priority: "high" })).id;
  const idea = await tb.thought.branch({ branchId: "cursor", content: "Read through a cursor." });
  ids.proposal = (
    await tb.hub.proposal.create({ problemId: ids.problem, branchRef: idea.id, summary: "Use a cursor" })
  ).id;
  await tb.hub.agent.register({ agentId: "auditor", profile: "SECURITY" });
  await tb.hub.proposal.review({ proposalId: ids.proposal, agentId: "auditor", status: "approved", comment: "Sound." });

  const technique = await tb.knowledge.entity.create({
    type: "Technique",
    id: "batched-reads",
    content: { suits: ["exports"] },
  });
  ids.entity = technique.ref;
  await tb.knowledge.observation.add({ entityId: technique.ref, content: "Cut the export from six hours to one." });
  await tb.knowledge.relation.create({ source: technique.ref, target: `thought:${first.id}`, type: "EXTRACTED_FROM" });

  const key = { user: "customer" };
  await tb.memory.store({ key, value: "The customer is allergic to peanuts.", tags: ["health"] });
  ids.forgotten = (await tb.memory.store({ key, value: "A detail that is to be forgotten." })).id;

  ids.notebook = (await tb.notebook.document.create({ title: "Latency model" })).id;
  await tb.notebook.cell.add({
    notebookId: ids.notebook,
    kind: "code",
    filename: "sum.ts",
    content: "console.log((40 as number) + 2)",
  });
  await tb.notebook.cell.run({ notebookId: ids.notebook, cellId: "sum.ts" });

  await tb.board.session.start({ label: "parser" });
  await tb.board.task.claim({ key: "parser", title: "Split the parser" });
  await tb.board.handoff.send({ to: "second", summary: "The parser is ready", task: "parser" });
  await tb.board.session.stop({});

  await tb.agent.create({ name: "writer", model: "local:scripted", prompt: "You write." });
  await tb.agent.create({ name: "editor", model: "local:scripted", prompt: "You edit." });
  const chat = await tb.agent.chat({ agent: "writer", message: "loop 1" });
  await tb.agent.wait({ runId: chat.runId });
  ids.chat = chat.runId;

  ids.meeting = (await tb.meeting.create({ title: "Launch", participants: ["writer"], chair: "editor" })).id;
  await tb.meeting.say({ meeting: ids.meeting, message: "Can we ship?" });
  await tb.meeting.wait({ meeting: ids.meeting });

  ids.studio = (await tb.studio.create({ name: "Press", chair: "editor" })).id;
  await tb.studio.seat.add({ studio: ids.studio, title: "Writer", agent: "writer", duty: "Drafts articles" });

  await tb.schedule.create({ name: "digest", agent: "writer", prompt: "Sum up.", cron: "30 9 * * MON", paused: true });

  // It is left waiting at its gate, for a later version to finish.
  await tb.workflow.create({
    name: "article",
    nodes: [
      { id: "topic", kind: "entry" },
      { id: "review", kind: "gate", text: "Fit to print?" },
      { id: "result", kind: "output" },
    ],
    edges: [
      { from: "topic", to: "review" },
      { from: "review", to: "result" },
    ],
  });
  ids.workflow = (await tb.workflow.start({ workflow: "article", input: "Tides" })).runId;
  await tb.workflow.wait({ runId: ids.workflow });

  await tb.probe.notes.save({ key: "kept", text: "first \0 version" });
  await tb.probe.notes.save({ key: "kept", text: "second \0 version" });
  await tb.vars.set({ name: "ids", value: ids });
  return ids;
};
