// What Thoughtbox's catalog says of each method that we have.

/**
 * By module, then by method: its category, its arguments and what it does. An argument is a string unless a type
 * follows its name, and is required unless it ends in `?`.
 * @type {Record<string, Record<string, [string, string, string]>>}
 */
export const descriptions = {
  thought: {
    thought: [
      "reasoning",
      "thought nextThoughtNeeded:boolean thoughtType:thoughtType? thoughtNumber:number? totalThoughts:number? " +
        "isRevision:boolean? revisesThought:number? branchFromThought:number? branchId? needsMoreThoughts:boolean? " +
        "sessionTitle? sessionTags:array? verbose:boolean? agentId? agentName? confidence:high|medium|low? " +
        "options:array? actionResult:object? beliefs:object? assumptionChange:object? contextData:object? " +
        "progressData:object? receiptData:object?",
      "Records a thought, on the main chain or a branch. The first opens a session, and nextThoughtNeeded: false " +
        'closes it. tb.catalog.describe("thought.record") gives the payload of each type.',
    ],
  },
  session: {
    list: ["retrieval", "limit:number? offset:number? tags:array?", "Lists sessions, most recently changed first."],
    get: ["retrieval", "sessionId", "Reads a session with all of its thoughts and branches."],
    search: ["retrieval", "query limit:number?", "Finds sessions whose title, description or tags contain some text."],
    resume: ["management", "sessionId", "Makes a session your current one, and reopens it if it was closed."],
    resumeLatest: ["management", "tags:array?", "Resumes the session that changed last."],
    queryThoughts: [
      "retrieval",
      "sessionId type? start:number? end:number? referencesThought:number? revisionsOf:number?",
      "Finds a session's thoughts by one of: type, range, the thought that they cite, or the one that they revise.",
    ],
    export: [
      "retrieval",
      "sessionId format:markdown|cipher|json? includeMetadata:boolean? resolveAnchors:boolean?",
      "Renders a session as text.",
    ],
    analyze: ["analysis", "sessionId", "Measures a session's size, shape and pace."],
  },
  hub: {
    register: ["identity", "name profile:profile? clientInfo?", "Makes a new agent. Your first is your default."],
    quickJoin: [
      "identity",
      "name workspaceId profile:profile? clientInfo?",
      "Registers an agent and joins a workspace.",
    ],
    whoami: ["identity", "agentId?", "Gives your agent and its workspaces."],
    getProfilePrompt: ["identity", "profile:profile", "Gives the guidance for a profile."],
    listWorkspaces: ["workspace", "", "Lists the project's workspaces."],
    createWorkspace: ["workspace", "name description sessionId? agentId?", "Makes a workspace that you coordinate."],
    joinWorkspace: ["workspace", "workspaceId agentId?", "Joins a workspace, and gives its problems and proposals."],
    workspaceStatus: ["workspace", "workspaceId agentId?", "Gives a workspace's agents and counts its open work."],
    workspaceDigest: ["workspace", "workspaceId agentId?", "Sums up who works on what, and what awaits review."],
    createProblem: ["problems", "workspaceId title description agentId?", "Opens a problem. For the coordinator."],
    createSubProblem: [
      "problems",
      "workspaceId parentId title description agentId?",
      "Opens a part of a problem. For the coordinator.",
    ],
    claimProblem: ["problems", "workspaceId problemId branchId? agentId?", "Takes a problem that nobody has taken."],
    updateProblem: [
      "problems",
      "workspaceId problemId status:open|in-progress|resolved|closed? resolution? comment? agentId?",
      "Changes a problem's status, or comments on it.",
    ],
    listProblems: [
      "problems",
      "workspaceId status:open|in-progress|resolved|closed? assignedTo? agentId?",
      "Lists problems.",
    ],
    readyProblems: ["problems", "workspaceId agentId?", "Lists the open problems that wait for no other."],
    blockedProblems: ["problems", "workspaceId agentId?", "Lists the problems that wait for another."],
    addDependency: [
      "problems",
      "workspaceId problemId dependsOnProblemId agentId?",
      "Makes a problem wait for another.",
    ],
    removeDependency: [
      "problems",
      "workspaceId problemId dependsOnProblemId agentId?",
      "Ends a problem's wait for another.",
    ],
    createProposal: [
      "proposals",
      "workspaceId title description sourceBranch problemId? agentId?",
      "Puts a solution up for review.",
    ],
    reviewProposal: [
      "proposals",
      "workspaceId proposalId verdict:approve|request-changes|reject|comment reasoning thoughtRefs:array? agentId?",
      "Gives your verdict on another agent's proposal. Your latest counts.",
    ],
    mergeProposal: [
      "proposals",
      "workspaceId proposalId mergeMessage agentId?",
      "Adopts an approved proposal and resolves its problem. For the coordinator.",
    ],
    listProposals: ["proposals", "workspaceId status? agentId?", "Lists proposals."],
    markConsensus: [
      "consensus",
      "workspaceId name description thoughtRef:number branchId? agentId?",
      "Marks a thought of the workspace's session as agreed. For the coordinator.",
    ],
    endorseConsensus: ["consensus", "workspaceId consensusId agentId?", "Adds your agreement."],
    listConsensus: ["consensus", "workspaceId agentId?", "Lists what has been agreed."],
    postMessage: ["channels", "workspaceId problemId content ref:object? agentId?", "Posts to a problem's channel."],
    postSystemMessage: [
      "channels",
      "workspaceId problemId content ref:object? agentId?",
      "Posts a notice to a problem's channel.",
    ],
    readChannel: [
      "channels",
      "workspaceId problemId since? agentId?",
      "Reads a problem's channel, all of it or after a time.",
    ],
  },
  knowledge: {
    createEntity: [
      "entities",
      "name type label properties:object? created_by? visibility?",
      "Adds an entity to the graph.",
    ],
    getEntity: ["entities", "entity_id", "Reads an entity with its observations."],
    listEntities: [
      "entities",
      "types:array? visibility:array? name_pattern? created_after? created_before? limit:number? offset:number?",
      "Lists entities.",
    ],
    addObservation: ["entities", "entity_id content source_session? added_by?", "Notes a fact about an entity."],
    createRelation: ["graph", "from_id to_id relation_type properties:object? created_by?", "Links two entities."],
    queryGraph: [
      "graph",
      "start_entity_id relation_types:array? max_depth:number?",
      "Follows relations out from an entity.",
    ],
    stats: ["graph", "", "Counts entities, relations and observations."],
  },
  notebook: {
    create: ["notebooks", "title language:javascript|typescript", "Makes a notebook."],
    load: [
      "notebooks",
      "path? content? notebookId?",
      "Opens a notebook from one of: a .src.md file, its text, or an id.",
    ],
    list: ["notebooks", "", "Lists the project's notebooks."],
    export: ["notebooks", "notebookId path?", "Gives a notebook as .src.md, and saves it if there is a path."],
    persist: ["notebooks", "notebookId", "Confirms that a notebook is saved, as it always is."],
    addCell: [
      "cells",
      "notebookId cellType:title|markdown|code content filename? position:number?",
      "Adds a cell. Other cells import code by its filename.",
    ],
    updateCell: ["cells", "notebookId cellId content", "Replaces a cell's text."],
    listCells: ["cells", "notebookId", "Lists a notebook's cells."],
    getCell: ["cells", "notebookId cellId", "Reads a cell with its output."],
    runCell: ["execution", "notebookId cellId", "Runs a code cell in the sandbox."],
    installDeps: [
      "execution",
      "notebookId",
      "Reports on the notebook's npm dependencies, which the sandbox cannot install.",
    ],
  },
  vars: {
    set: ["state", "name value:any", "Keeps a JSON value for your later runs."],
    get: ["state", "name", "Gives a value that you set, or throws."],
    list: ["state", "", "Lists your values' names and sizes."],
    delete: ["state", "name", "Forgets a value."],
  },
};

/** @type {Record<string, string>} Types that stand for a choice of words. */
export const choices = {
  profile: "MANAGER|ARCHITECT|DEBUGGER|SECURITY|RESEARCHER|REVIEWER",
  thoughtType:
    "reasoning|finding|synthesis|question|conclusion|decision_frame|action_report|belief_snapshot|" +
    "assumption_update|context_snapshot|progress|action_receipt",
};

/**
 * The operation that does each method's work. The catalog has a method only for a caller who is shown that operation.
 * @type {Record<string, Record<string, string>>}
 */
export const mainOperations = {
  thought: { thought: "thought.record" },
  session: {
    list: "thought.session.list",
    get: "thought.session.get",
    search: "thought.session.list",
    resume: "thought.session.resume",
    resumeLatest: "thought.session.resume",
    queryThoughts: "thought.session.query",
    export: "thought.session.export",
    analyze: "thought.session.analyze",
  },
  hub: {
    register: "hub.agent.register",
    quickJoin: "hub.agent.register",
    whoami: "hub.agent.current",
    getProfilePrompt: "hub.agent.profile",
    listWorkspaces: "hub.workspace.list",
    createWorkspace: "hub.workspace.create",
    joinWorkspace: "hub.workspace.join",
    workspaceStatus: "hub.workspace.get",
    workspaceDigest: "hub.workspace.get",
    createProblem: "hub.problem.create",
    createSubProblem: "hub.problem.create",
    claimProblem: "hub.problem.claim",
    updateProblem: "hub.problem.update",
    listProblems: "hub.problem.list",
    readyProblems: "hub.problem.ready",
    blockedProblems: "hub.problem.blocked",
    addDependency: "hub.problem.addDependency",
    removeDependency: "hub.problem.removeDependency",
    createProposal: "hub.proposal.create",
    reviewProposal: "hub.proposal.review",
    mergeProposal: "hub.proposal.merge",
    listProposals: "hub.proposal.list",
    markConsensus: "hub.consensus.create",
    endorseConsensus: "hub.consensus.endorse",
    listConsensus: "hub.consensus.list",
    postMessage: "hub.channel.post",
    postSystemMessage: "hub.channel.post",
    readChannel: "hub.channel.read",
  },
  knowledge: {
    createEntity: "knowledge.entity.create",
    getEntity: "knowledge.entity.get",
    listEntities: "knowledge.entity.list",
    addObservation: "knowledge.observation.add",
    createRelation: "knowledge.relation.create",
    queryGraph: "knowledge.graph.traverse",
    stats: "knowledge.graph.stats",
  },
  notebook: {
    create: "notebook.document.create",
    load: "notebook.document.load",
    list: "notebook.document.list",
    export: "notebook.document.export",
    persist: "notebook.document.export",
    addCell: "notebook.cell.add",
    updateCell: "notebook.cell.update",
    listCells: "notebook.document.get",
    getCell: "notebook.cell.get",
    runCell: "notebook.cell.run",
    installDeps: "notebook.cell.run",
  },
  vars: { set: "vars.set", get: "vars.get", list: "vars.list", delete: "vars.delete" },
};
