// Thoughtbox's `tb.hub`.

import * as shape from "./hub/records.js";
import { everyItem, given, native } from "./native.js";

/**
 * Where a call works and whom it speaks as. Thoughtbox has no default workspace, so a missing one is refused.
 * @param {any} args
 */
const seat = ({ workspaceId, agentId }) => ({ workspaceId: workspaceId ?? "", agentId });

/**
 * A reader that, like Thoughtbox's, is only for members.
 * @param {(workspaceId: string, args: any) => Promise<unknown>} read
 */
const forMembers =
  (read) =>
  async (/** @type {any} */ args = {}) => {
    await native("hub.workspace.membership", seat(args));
    return read(args.workspaceId, args);
  };

/**
 * @param {string} operation
 * @param {object} filter
 */
const problems = (operation, filter) => shape.each(everyItem(operation, filter, "problems"), shape.problem);

/** @param {object} filter */
const proposals = (filter) => shape.each(everyItem("hub.proposal.list", filter, "proposals"), shape.proposal);

/** @param {string} workspaceId */
const team = async (workspaceId) => ({
  details: await native("hub.workspace.get", { workspaceId }),
  members: await everyItem("hub.workspace.members", { workspaceId }, "members"),
});

/** @param {string} workspaceId */
async function contents(workspaceId) {
  const { details, members } = await team(workspaceId);
  return {
    workspace: shape.workspace(details, members),
    problems: await problems("hub.problem.list", { workspaceId }),
    proposals: await proposals({ workspaceId }),
  };
}

/**
 * @param {any} args
 * @param {string} [workspaceId]
 */
async function register({ name, profile, clientInfo }, workspaceId) {
  const request = { name: name ?? "", profile, clientInfo, workspaceId, defaultIfFirst: true };
  const agent = await native("hub.agent.register", request);
  return { agentId: agent.id, name: agent.name, role: "contributor" };
}

/**
 * @param {any} args
 * @param {string} [parentId]
 */
async function createProblem(args, parentId) {
  const { title, description } = args;
  const request = { ...seat(args), title, description, parentId, recordThought: false };
  const { id } = await native("hub.problem.create", request);
  return { problemId: id, channelId: id };
}

/**
 * @param {string} operation
 * @param {any} args
 * @param {object} more
 */
const changeProblem = async (operation, args, more) => ({
  problem: await shape.problem(await native(operation, { ...seat(args), problemId: args.problemId, ...more })),
});

/**
 * @param {any} args
 * @param {boolean} system
 */
async function post(args, system) {
  const { problemId, content } = args;
  const ref = args.ref ? shape.citation(args.ref) : undefined;
  const { id, number } = await native("hub.channel.post", { ...seat(args), problemId, content, ref, system });
  return { messageId: id, channelMessageCount: number };
}

/** @type {import("./native.js").Table} */
export const hub = {
  register: (args = {}) => register(args),

  async quickJoin(args = {}) {
    const { workspaceId } = seat(args);
    return { ...(await register(args, workspaceId)), ...(await contents(workspaceId)) };
  },

  async whoami({ agentId } = {}) {
    const { agent, workspaceIds, mentalModels } = await native("hub.agent.current", { agentId });
    const profile = agent.profile ? { profile: agent.profile, mentalModels } : {};
    return { agentId: agent.id, name: agent.name, role: "contributor", workspaces: workspaceIds, ...profile };
  },

  getProfilePrompt: async ({ profile } = {}) => ({ prompt: (await native("hub.agent.profile", { profile })).prompt }),

  listWorkspaces: async () => ({
    workspaces: (await everyItem("hub.workspace.list", {}, "workspaces")).map((workspace) => ({
      id: workspace.id,
      name: workspace.name,
      agentCount: workspace.memberCount,
      problemCount: workspace.problems.total,
    })),
  }),

  async createWorkspace({ name, description, sessionId, agentId } = {}) {
    const workspace = await native("hub.workspace.create", { name, description, sessionId, agentId });
    return { workspaceId: workspace.id, mainSessionId: workspace.sessionId };
  },

  joinWorkspace: async (args = {}) => contents((await native("hub.workspace.join", seat(args))).workspaceId),

  workspaceStatus: forMembers(async (workspaceId) => {
    const { details, members } = await team(workspaceId);
    const workspace = shape.workspace(details, members);
    const openProblems = details.problems.open + details.problems.inProgress;
    return { workspace, agents: workspace.agents, openProblems, openProposals: details.pendingProposalCount };
  }),

  workspaceDigest: forMembers(async (workspaceId) => {
    const { details, members } = await team(workspaceId);
    const pending = await everyItem("hub.proposal.list", { workspaceId, pending: true }, "proposals");
    return {
      workspaceId,
      workspaceName: details.name,
      agents: members.map((member) => {
        const { agentId, role, status, currentWork } = shape.member(member);
        return given({ agentId, name: member.name, role, status, currentWork, profile: member.profile });
      }),
      pendingProposals: pending.map(({ id, summary, createdBy, status, reviewCount }) => ({
        id,
        title: summary,
        createdBy,
        status,
        reviewCount,
      })),
      problemSummary: details.problems,
    };
  }),

  createProblem: (args = {}) => createProblem(args),

  createSubProblem: (args = {}) => createProblem(args, args.parentId ?? ""),

  async claimProblem(args = {}) {
    const { problem } = await changeProblem("hub.problem.claim", args, { branchId: args.branchId });
    return { problem, branchId: problem.branchId, branchFromThought: problem.branchFromThought };
  },

  updateProblem(args = {}) {
    const { status, resolution, comment } = args;
    return changeProblem("hub.problem.update", args, { status, resolution, comment });
  },

  listProblems: forMembers(async (workspaceId, { status, assignedTo }) => ({
    problems: await problems("hub.problem.list", { workspaceId, status, assignedTo }),
  })),

  readyProblems: forMembers(async (workspaceId) => ({
    problems: await problems("hub.problem.ready", { workspaceId }),
  })),

  blockedProblems: forMembers(async (workspaceId) => ({
    problems: await problems("hub.problem.blocked", { workspaceId }),
  })),

  addDependency: (args = {}) =>
    changeProblem("hub.problem.addDependency", args, { dependsOnProblemId: args.dependsOnProblemId }),

  removeDependency: (args = {}) =>
    changeProblem("hub.problem.removeDependency", args, { dependsOnProblemId: args.dependsOnProblemId }),

  async createProposal(args = {}) {
    const { title, description, sourceBranch, problemId } = args;
    const request = { ...seat(args), summary: title, description, sourceBranch, problemId };
    return { proposalId: (await native("hub.proposal.create", request)).id };
  },

  async reviewProposal(args = {}) {
    const { proposalId, verdict, reasoning, thoughtRefs } = args;
    const status = shape.nativeVerdict(verdict);
    const request = { ...seat(args), proposalId, status, comment: reasoning, thoughtRefs };
    return { review: shape.review(await native("hub.proposal.review", request)), proposalStatus: "reviewing" };
  },

  async mergeProposal(args = {}) {
    const { proposalId, mergeMessage } = args;
    const merged = await native("hub.proposal.merge", { ...seat(args), proposalId, message: mergeMessage });
    return { mergeThoughtNumber: merged.mergeThoughtNumber, proposal: await shape.proposal(merged) };
  },

  listProposals: forMembers(async (workspaceId, { status }) => ({
    proposals: await proposals({ workspaceId, status: status === "rejected" ? "closed" : status }),
  })),

  async markConsensus(args = {}) {
    const { name, description, thoughtRef, branchId } = args;
    const request = { decision: name, rationale: description, thoughtRef, branchId, lookFirstIn: "workspace" };
    const marker = await native("hub.consensus.create", { ...seat(args), ...request });
    return { consensusId: marker.id, marker: shape.marker(marker) };
  },

  endorseConsensus: async (args = {}) => ({
    marker: shape.marker(await native("hub.consensus.endorse", { ...seat(args), consensusId: args.consensusId })),
  }),

  listConsensus: forMembers(async (workspaceId) => ({
    markers: (await everyItem("hub.consensus.list", { workspaceId }, "markers")).map(shape.marker),
  })),

  postMessage: (args = {}) => post(args, false),

  postSystemMessage: (args = {}) => post(args, true),

  readChannel: forMembers(async (workspaceId, { problemId, since }) => ({
    messages: (await everyItem("hub.channel.read", { workspaceId, problemId, since }, "messages")).map(shape.message),
  })),
};
