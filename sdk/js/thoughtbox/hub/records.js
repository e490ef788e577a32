// The hub's records in Thoughtbox's shapes.

import { everyItem, given } from "../native.js";

/**
 * Each verdict, with Thoughtbox's word for it. Where two share a word, it means the first.
 * @type {Record<string, string>}
 */
const VERDICTS = {
  approved: "approve",
  approved_with_suggestions: "approve",
  changes_requested: "request-changes",
  rejected: "reject",
  commented: "comment",
};

/**
 * Any other word is left for the operation to refuse.
 * @param {unknown} word
 */
export const nativeVerdict = (word) => Object.keys(VERDICTS).find((verdict) => VERDICTS[verdict] === word) ?? word;

/**
 * Reshapes one item at a time, since each may need a call of its own.
 * @param {Promise<any[]>} items
 * @param {(item: any) => Promise<object>} reshape
 */
export async function each(items, reshape) {
  const reshaped = [];
  for (const item of await items) reshaped.push(await reshape(item));
  return reshaped;
}

/** @param {any} it */
export const member = (it) =>
  given({
    agentId: it.agentId,
    role: it.role,
    joinedAt: it.joinedAt,
    status: it.active ? "online" : "offline",
    lastSeenAt: it.lastSeenAt,
    currentWork: it.currentProblemId,
  });

/**
 * @param {any} details
 * @param {any[]} members
 */
export function workspace({ id, name, description, createdBy, sessionId, createdAt, updatedAt }, members) {
  const agents = members.map(member);
  return given({ id, name, description, createdBy, mainSessionId: sessionId, agents, createdAt, updatedAt });
}

/** @param {any} it */
export async function problem(it) {
  const comments = it.commentCount > 0 ? await everyItem("hub.problem.comments", { problemId: it.id }, "messages") : [];
  return given({
    id: it.id,
    workspaceId: it.workspaceId,
    title: it.title,
    description: it.description,
    createdBy: it.createdBy,
    status: it.status.replace("_", "-"),
    assignedTo: it.assignedTo,
    branchId: it.branchId,
    branchFromThought: it.branchFromThought,
    resolution: it.resolution,
    dependsOn: it.dependsOn.length > 0 ? it.dependsOn : undefined,
    parentId: it.parentId,
    comments: comments.map(({ id, agentId, content, createdAt }) => ({ id, agentId, content, createdAt })),
    createdAt: it.createdAt,
    updatedAt: it.updatedAt,
  });
}

/** @param {any} it */
export const review = ({ id, proposalId, agentId, status, comment, thoughtRefs, createdAt }) =>
  given({ id, proposalId, reviewerId: agentId, verdict: VERDICTS[status], reasoning: comment, thoughtRefs, createdAt });

/** @param {any} it */
export async function proposal(it) {
  const reviews = it.reviewCount > 0 ? await everyItem("hub.proposal.reviews", { proposalId: it.id }, "reviews") : [];
  return given({
    id: it.id,
    workspaceId: it.workspaceId,
    title: it.summary,
    description: it.description,
    createdBy: it.createdBy,
    sourceBranch: it.sourceBranch ?? "",
    problemId: it.problemId,
    status: it.status === "closed" ? "rejected" : it.status,
    reviews: reviews.map(review),
    mergeThoughtNumber: it.mergeThoughtNumber,
    createdAt: it.createdAt,
    updatedAt: it.updatedAt,
  });
}

/** @param {any} it */
export const marker = ({ id, workspaceId, decision, rationale, thoughtNumber, branchId, agreedBy, createdAt }) =>
  given({
    id,
    workspaceId,
    name: decision,
    description: rationale,
    thoughtRef: thoughtNumber,
    branchId,
    agreedBy,
    createdAt,
  });

/** @param {any} it */
export const citation = ({ sessionId, thoughtNumber, branchId }) => given({ sessionId, thoughtNumber, branchId });

/** @param {any} it */
export const message = ({ id, agentId, system, content, createdAt, ref }) =>
  given({ id, agentId: system ? "system" : agentId, content, timestamp: createdAt, ref: ref && citation(ref) });
