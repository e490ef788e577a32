// Finishes what fill.js began, so old records are changed and not only read.
async () => {
  const ids = await tb.vars.get({ name: "ids" });
  const thought = await tb.thought.forward({ sessionId: ids.session, content: "Batch it." });
  await tb.hub.proposal.merge({ proposalId: ids.proposal, message: "Cheap, and enough." });
  await tb.knowledge.observation.add({ entityId: ids.entity, content: "It still holds." });
  await tb.board.task.complete({ ref: "parser" });
  await tb.workflow.decide({ runId: ids.workflow, decision: "approve" });
  const { memories } = await tb.memory.recall({ key: { user: "customer" }, query: "peanuts" });
  return {
    thought: thought.number,
    proposal: (await tb.hub.proposal.get({ proposalId: ids.proposal })).status,
    memory: memories.map(({ value }) => value),
    notebook: (await tb.notebook.cell.run({ notebookId: ids.notebook, cellId: "sum.ts" })).stdout,
    workflow: (await tb.workflow.wait({ runId: ids.workflow })).output,
    probe: await tb.probe.notes.save({ key: "kept", text: "third version" }),
  };
};
