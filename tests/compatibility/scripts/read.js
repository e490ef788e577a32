// Reads back what fill.js wrote, by key, by index and by text. Nothing here depends on the clock.
async () => {
  const ids = await tb.vars.get({ name: "ids" });
  const key = { user: "customer" };
  const pick = (object, ...names) => Object.fromEntries(names.map((name) => [name, object[name]]));
  return {
    ids,
    thought: await tb.thought.session.get({ sessionId: ids.session }),
    hub: [
      await tb.hub.proposal.get({ proposalId: ids.proposal }),
      await tb.hub.proposal.reviews({ proposalId: ids.proposal }),
    ],
    knowledge: [
      (await tb.knowledge.search({ query: "six hours" })).hits.map((hit) => pick(hit.entity, "ref", "content")),
      await tb.knowledge.relation.list({}),
    ],
    memory: (await tb.memory.list({ key })).memories.map((memory) => pick(memory, "id", "value", "tags")),
    notebook: await tb.notebook.document.get({ notebookId: ids.notebook }),
    board: [await tb.board.task.list({}), await tb.board.handoff.list({ agent: "second" })],
    agent: await tb.agent.run.get({ runId: ids.chat }),
    meeting: await tb.meeting.transcript({ meeting: ids.meeting }),
    studio: await tb.studio.get({ studio: ids.studio }),
    schedule: pick(await tb.schedule.get({ schedule: "digest" }), "name", "status", "cron", "prompt"),
    workflow: await tb.workflow.run.get({ runId: ids.workflow }),
    probe: await tb.probe.read({ actions: [{ tag: "get", val: "kept" }] }),
  };
};
