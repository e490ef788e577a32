// Every `read` operation of the catalog, as a call in a script of scale_store.js. There `n` is the latest round.

/** Pages are short enough to be full in a small store too, so that both sides return as much. */
const paged = (name, ...filters) =>
  ["", ...filters].map((filter) => `${name}({ ${filter && `${filter}, `}limit: 20 })`);
const within = (name, owner) => `${name}({ ${owner}, limit: 20 })`;

export const listings = [
  paged("thought.session.list", `status: "active"`, `status: "completed"`, `tags: ["all"]`, `tags: ["tag0"]`),
  ["get", "branches", "query", "analyze", "export"].map(
    (name) => `thought.session.${name}({ sessionId: last.sessionId })`,
  ),
  `thought.session.search({ query: "word" + n })`,
  ["rows", "forks"].map((name) => within(`thought.graph.${name}`, "sessionId: last.sessionId")),
  `thought.graph.locate({ thoughtId: last.thoughtId })`,
  `vars.get({ name: "round" })`,
  `vars.list({})`,

  `board.status({})`,
  `board.gate.anchor({})`,
  paged("board.timeline", "session: last.boardSession"),
  within("board.since", "afterSeq: n"),
  paged("board.agents"),
  paged("board.task.list", `status: "done"`),
  `board.task.get({ ref: last.task })`,
  paged("board.risk.list", `status: "closed"`),
  paged("board.handoff.list", "pendingOnly: true"),
  paged("board.message.inbox", "includeRead: true"),
  paged("board.file.list", "path: last.path"),
  paged("board.file.claims"),
  paged("board.decision.list", "task: last.task"),
  paged("board.evidence.list"),
  paged("board.evidence.verify"),
  paged("board.session.list", "openOnly: true"),
  `board.session.get({ id: last.boardSession })`,
  `board.session.current({})`,

  paged("hub.agent.list", "mine: true"),
  paged("hub.workspace.list"),
  paged("hub.workspace.members"),
  ["get", "membership", "digest"].map((name) => `hub.workspace.${name}({})`),
  paged("hub.problem.list", `status: "closed"`, `priority: "high"`),
  paged("hub.problem.ready"),
  paged("hub.problem.blocked"),
  ["problem.get", "problem.comments", "problem.analyze", "channel.read", "decisionRecord"].map(
    (name) => `hub.${name}({ problemId: last.problemId })`,
  ),
  paged("hub.proposal.list", "pending: true", `status: "merged"`, "problemId: last.problemId"),
  ["get", "reviews"].map((name) => `hub.proposal.${name}({ proposalId: last.proposalId })`),
  paged("hub.consensus.list", "problemId: last.problemId"),
  `hub.consensus.get({ consensusId: last.consensusId })`,

  paged("knowledge.entity.list", `types: ["service"]`, `types: ["person"]`, `createdBefore: "2020-01-01T00:00:00Z"`),
  `knowledge.entity.get({ id: last.entity })`,
  within("knowledge.observation.list", "entityId: last.entity"),
  paged("knowledge.relation.list", "node: last.entity", `type: "uses"`),
  `knowledge.relation.get({ id: last.relation })`,
  `knowledge.graph.traverse({ start: last.entity, maxDepth: 3 })`,
  `knowledge.graph.shortestPath({ source: last.entity, target: last.other })`,
  `knowledge.graph.stats({})`,
  `knowledge.search({ query: "word" + n })`,
  paged("knowledge.export"),

  paged("memory.list", `state: "archived"`),
  `memory.get({ id: last.memory })`,
  ["recall", "context"].map((name) => `memory.${name}({ query: "word" + n })`),

  paged("notebook.document.list"),
  ["get", "export"].map((name) => `notebook.document.${name}({ notebookId: last.notebookId })`),
  `notebook.cell.get({ notebookId: last.notebookId, cellId: last.cellId })`,

  paged("agent.list"),
  `agent.get({ agent: last.agent })`,
  paged("agent.run.list", "agent: last.agent", "conversation: last.conversation", "open: true", "open: false"),
  `agent.run.get({ runId: last.runId })`,
  within("agent.events", "id: last.runId"),
  paged("agent.conversation.list", "agent: last.agent"),
  within("agent.conversation.read", "conversation: last.conversation"),
  paged("agent.skill.list"),
  `agent.skill.get({ name: last.skill })`,

  ["meeting", "studio", "workflow", "schedule"].map((kind) => [
    paged(`${kind}.list`),
    `${kind}.get({ ${kind}: last.${kind} })`,
  ]),
  within("meeting.transcript", "meeting: last.meeting"),
  `meeting.consultations({ meeting: last.meeting })`,
  within("meeting.events", "id: last.meeting"),
  paged("workflow.run.list", "workflow: last.workflow"),
  `workflow.run.get({ runId: last.workflowRun })`,
  within("workflow.events", "id: last.workflowRun"),
  within("schedule.runs", "schedule: last.schedule"),
].flat(Infinity);

/** These count, score or sift what no index can narrow, so their time follows the number of records. */
export const surveys = [
  `memory.stats({})`,
  `board.gate.report({})`,
  `board.conflicts({})`,
  `board.task.counts({})`,
  `board.session.live({})`,
  `thought.session.search({ query: "cache" })`,
  `knowledge.search({ query: "cache" })`,
  `memory.recall({ query: "caches" })`,
  within("thought.session.list", `contains: "nowhere"`),
  within("knowledge.entity.list", `namePattern: "nowhere"`),
  within("memory.list", `tags: ["nowhere"]`),
];

export const notListings = [
  // They verify or export everything.
  ["board.trust", "board.gate.verify", "board.bundle.export"],
  // They follow a git repository's history.
  ["who", "blame", "explain", "commits", "joint", "trailers"].map((name) => `board.git.${name}`),
  ["statement", "check", "unreviewed"].map((name) => `board.gate.${name}`),
  // They read files, another store, or only their arguments.
  ["files.read", "files.list", "files.search", "agent.workspace.read", "agent.workspace.list"],
  ["search", "get", "list"].map((name) => `knowledge.shared.${name}`),
  ["board.bundle.digest", "board.ingest.scan", "hub.agent.profiles", "hub.agent.profile", "workflow.validate"],
].flat();
