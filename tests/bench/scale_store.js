// A project as years of use leave it: every kind of record that is listed, each made by its own operation.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { thoughtText } from "./subjects.js";

const ROUNDS_PER_SCRIPT = 10;

/**
 * The writes of round `n`, in order. Each is a line of script, and keeps what later ones need in `last`. All of them
 * are timed too, so each has to succeed in any round.
 */
export const writes = {
  "thought.session.start": `last.sessionId = (await tb.thought.session.start({ title: "Topic " + n, tags: ["all", "tag" + n] })).id`,
  "thought.forward": `last.thoughtId = (await tb.thought.forward({ content: text + " word" + n })).id`,
  "thought.branch": `await tb.thought.branch({ parentThoughtId: last.thoughtId, branchId: "b", content: text })`,
  "thought.revision": `await tb.thought.revision({ targetThoughtId: last.thoughtId, content: text })`,
  "vars.set": `await tb.vars.set({ name: "round", value: n })`,

  "board.session.start": `last.boardSession = (await tb.board.session.start({ label: "Round " + n })).id`,
  "board.note": `await tb.board.note({ text })`,
  "board.task.define": `await tb.board.task.define({ key: (last.task = "task-" + n), title: text })`,
  "board.task.claim": `await tb.board.task.claim({ key: last.task })`,
  "board.file.claim": `await tb.board.file.claim({ glob: "src/" + n + ".rs" })`,
  "board.file.changed": `await tb.board.file.changed({ path: (last.path = "src/" + n + ".rs"), task: last.task })`,
  "board.file.release": `await tb.board.file.release({ glob: last.path })`,
  "board.message.send": `await tb.board.message.send({ to: "bench", body: text, agent: "ann" })`,
  "board.handoff.send": `await tb.board.handoff.send({ to: "bench", summary: text, agent: "ann" })`,
  "board.decision.add": `await tb.board.decision.add({ title: text, relatedTasks: [last.task] })`,
  "board.risk.flag": `await tb.board.risk.flag({ title: text, task: last.task })`,
  "board.evidence.attach": `await tb.board.evidence.attach({ ref: "https://example.com/" + n })`,
  "board.session.stop": `await tb.board.session.stop({})`,

  "hub.problem.create": `last.problemId = (await tb.hub.problem.create({ title: text, recordThought: false })).id`,
  "hub.channel.post": `await tb.hub.channel.post({ problemId: last.problemId, content: text })`,
  "hub.problem.update": `await tb.hub.problem.update({ problemId: last.problemId, comment: text })`,
  "hub.proposal.create": `last.proposalId = (await tb.hub.proposal.create({ summary: text, problemId: last.problemId })).id`,
  "hub.consensus.create": `last.consensusId = (await tb.hub.consensus.create({ decision: text, thoughtRef: last.thoughtId, problemId: last.problemId })).id`,

  "knowledge.entity.create": `[last.other, last.entity] = [last.entity, (await tb.knowledge.entity.create({ type: "service", name: "Service " + n })).id]`,
  "knowledge.observation.add": `await tb.knowledge.observation.add({ entityId: last.entity, content: text + " word" + n })`,
  "knowledge.relation.create": `last.relation = (await tb.knowledge.relation.create({ source: last.entity, target: last.other, type: "uses" })).id`,
  "memory.store": `last.memory = (await tb.memory.store({ value: "Fact word" + n + " of area" + (n % 97) + " about caches" })).id`,

  "notebook.document.create": `last.notebookId = (await tb.notebook.document.create({ title: "Notebook " + n })).id`,
  "notebook.cell.add": `last.cellId = (await tb.notebook.cell.add({ notebookId: last.notebookId, kind: "markdown", content: text })).id`,

  "agent.create": `await tb.agent.create({ name: (last.agent = "agent-" + n), model: "none:none", prompt: text })`,
  "agent.skill.add": `await tb.agent.skill.add({ name: (last.skill = "skill-" + n), description: text, text })`,
  "agent.chat": `last.runId = (await tb.agent.chat({ agent: last.agent, message: text, conversation: (last.conversation = "talk-" + n) })).runId`,
  "agent.stop": `await tb.agent.stop({ runId: last.runId })`,
  "meeting.create": `last.meeting = (await tb.meeting.create({ title: text, participants: [last.agent] })).id`,
  "studio.create": `await tb.studio.create({ name: (last.studio = "studio-" + n) })`,
  "workflow.create": `await tb.workflow.create({ name: (last.workflow = "flow-" + n), ...graph })`,
  "workflow.start": `last.workflowRun = (await tb.workflow.start({ workflow: last.workflow, input: text })).runId`,
  "workflow.run.stop": `await tb.workflow.run.stop({ runId: last.workflowRun })`,
  "schedule.create": `await tb.schedule.create({ name: (last.schedule = "daily-" + n), workflow: last.workflow, prompt: text, every: "24h", paused: true })`,
};

const graph = {
  nodes: [
    { id: "in", kind: "entry" },
    { id: "out", kind: "output" },
  ],
  edges: [{ from: "in", to: "out" }],
};

export class GrownStore {
  /** What the latest round made. */
  last = {};
  rounds = 0;

  /** It has at least this many entries. No job runs in it, so it changes only when it is told to. */
  static async withEntries(subjects, entries) {
    const store = new GrownStore();
    store.home = subjects.home();
    writeFileSync(join(store.home, "config.toml"), "[jobs]\nrun = false\n");
    store.command = (...args) => subjects.command(store.home, args);
    store.server = await subjects.witmoot(store.home);
    await store.run(`last.entity = (await tb.knowledge.entity.create({ type: "service", name: "First" })).id`);
    const round = Object.values(writes).join(";\n");
    for (let missing = entries; missing > 0; missing = entries - store.entries()) {
      const end = store.rounds + Math.ceil(missing / Object.keys(writes).length);
      while (store.rounds < end) {
        const count = Math.min(ROUNDS_PER_SCRIPT, end - store.rounds);
        await store.run(`for (const end = n + ${count}; n < end; n++) { ${round} }`);
        store.rounds += count;
      }
    }
    return store;
  }

  entries() {
    return JSON.parse(this.command("timeline", "--json", "--limit", "1"))[0].seq;
  }

  /** Runs script that can use `n`, the number of the next round, and `last`, `text` and `graph`. */
  async run(code) {
    const known = JSON.stringify({ n: this.rounds, last: this.last, text: thoughtText, graph });
    this.last = await this.server.execute(`let { n, last, text, graph } = ${known};\n${code};\nreturn last`);
  }
}
