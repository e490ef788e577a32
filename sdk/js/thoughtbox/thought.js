// Thoughtbox's `tb.thought(input)`, and its form of a thought.

import { everyItem, given, invalid, native, pick } from "./native.js";

/**
 * @param {any} list
 * @param {string} keys
 */
const pickEach = (list, keys) => (Array.isArray(list) ? list.map((item) => pick(item, keys)) : list);

/**
 * The number at the end of a thought's id.
 * @param {string | null} id
 */
export const numberIn = (id) => (id === null ? undefined : Number(id.slice(id.lastIndexOf(":") + 1)));

/** @param {any} entry A native thought. */
export const thoughtData = (entry) =>
  given({
    thought: entry.content,
    thoughtNumber: entry.number,
    totalThoughts: entry.totalThoughts,
    nextThoughtNeeded: entry.nextThoughtNeeded,
    isRevision: entry.kind === "revision" || undefined,
    revisesThought: entry.kind === "revision" ? numberIn(entry.targetThoughtId) : undefined,
    branchFromThought: numberIn(entry.parentThoughtId),
    branchId: entry.branchId,
    timestamp: entry.createdAt,
    thoughtType: entry.thoughtType,
    ...withoutNulls(entry.details ?? {}),
  });

/** @param {any} details */
function withoutNulls({ contextData, ...rest }) {
  /** @type {(value: any, key?: string | number) => any} */
  const tidy = (value, key) => {
    if (typeof value !== "object" || value === null || key === "expected" || key === "actual") return value;
    if (Array.isArray(value)) return value.map(tidy);
    return Object.fromEntries(Object.entries(given(value)).map(([name, inner]) => [name, tidy(inner, name)]));
  };
  return { ...tidy(rest), contextData };
}

/** @param {any} input */
function step(input) {
  const isRevision = input.isRevision !== false && input.revisesThought > 0;
  const beliefs = pick(input.beliefs, "entities constraints risks");
  return {
    ...pick(input, "nextThoughtNeeded sessionTitle sessionTags agentId agentName needsMoreThoughts confidence contextData"),
    content: input.thought,
    kind: isRevision ? "revision" : undefined,
    targetThoughtId: isRevision ? input.revisesThought : undefined,
    branchId: input.branchId || undefined,
    parentThoughtId: (input.branchId && input.branchFromThought) || undefined,
    thoughtType: input.thoughtType ?? "reasoning",
    thoughtNumber: input.thoughtNumber < 1 ? undefined : input.thoughtNumber,
    totalThoughts: input.totalThoughts < 1 ? undefined : input.totalThoughts,
    requirePayload: true,
    options: pickEach(input.options, "label selected reason"),
    actionResult: pick(input.actionResult, "success reversible tool target sideEffects"),
    beliefs: beliefs?.entities ? { ...beliefs, entities: pickEach(beliefs.entities, "name state") } : beliefs,
    assumptionChange: pick(input.assumptionChange, "text oldStatus newStatus trigger downstream"),
    progressData: pick(input.progressData, "task status note"),
    receiptData: pick(input.receiptData, "toolName match expected actual residual durationMs"),
  };
}

/** @param {any} input */
export async function thought(input) {
  if (typeof input?.thought !== "string" || typeof input.nextThoughtNeeded !== "boolean") {
    const usage = 'tb.thought({ thought: "...", nextThoughtNeeded: true })';
    throw invalid(`tb.thought needs both of these: ${usage}; tb.thought.forward({ content }) needs only the text`);
  }
  const recorded = await native("thought.record", step(input));
  const { number: thoughtNumber, sessionId, sessionTitle: goal, totalThoughts, nextThoughtNeeded } = recorded;
  if (nextThoughtNeeded && !input.verbose) return { thoughtNumber, sessionId, goal };

  const branches = (await everyItem("thought.session.branches", { sessionId }, "branches")).map((it) => it.branchId);
  const state = { thoughtNumber, totalThoughts, nextThoughtNeeded, branches, thoughtHistoryLength: recorded.position };
  if (!nextThoughtNeeded) {
    return { ...state, sessionId: null, sessionClosed: true, closedSessionId: sessionId, auditManifest: recorded.audit };
  }
  const unsaid = { thought: undefined, timestamp: undefined, contextData: undefined };
  return given({ ...state, sessionId, goal, ...thoughtData(recorded), ...unsaid });
}
