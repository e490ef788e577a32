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
    ...asGiven(entry.details ?? {}),
  });

/**
 * The fields as they were given.
 * @param {any} details
 */
function asGiven({ contextData, extra, imported, ...rest }) {
  /** @type {(value: any, key?: string | number) => any} */
  const tidy = (value, key) => {
    if (typeof value !== "object" || value === null || key === "expected" || key === "actual") return value;
    if (Array.isArray(value)) return value.map(tidy);
    return Object.fromEntries(Object.entries(given(value)).map(([name, inner]) => [name, tidy(inner, name)]));
  };
  return { ...tidy(rest), contextData, ...imported, ...extra };
}

/**
 * Each payload's type, and the part of it that an operation takes.
 * @type {Record<string, [string, (payload: any) => unknown]>}
 */
const PAYLOADS = {
  confidence: ["decision_frame", (it) => it],
  options: ["decision_frame", (it) => pickEach(it, "label selected reason")],
  actionResult: ["action_report", (it) => pick(it, "success reversible tool target sideEffects")],
  beliefs: [
    "belief_snapshot",
    (it) => ({ ...pick(it, "entities constraints risks"), entities: pickEach(it.entities, "name state") }),
  ],
  assumptionChange: ["assumption_update", (it) => pick(it, "text oldStatus newStatus trigger downstream")],
  contextData: ["context_snapshot", (it) => it],
  progressData: ["progress", (it) => pick(it, "task status note")],
  receiptData: ["action_receipt", (it) => pick(it, "toolName match expected actual residual durationMs")],
};

/**
 * How many values there are in all.
 * @type {(value: any) => number}
 */
const size = (value) =>
  typeof value === "object" && value !== null
    ? Object.values(value).reduce((sum, inner) => sum + size(inner), 1)
    : Number(value !== undefined);

/**
 * Thoughtbox checks only the payload of the thought's own type, and keeps all that it is given.
 * @param {any} input
 */
function payloads(input) {
  /** @type {Record<string, unknown>[]} */
  const [checked, extra] = [{}, {}];
  for (const [name, [type, known]] of Object.entries(PAYLOADS)) {
    if (input[name] == null) continue;
    if (type === input.thoughtType) checked[name] = known(input[name]);
    if (size(checked[name]) < size(input[name])) extra[name] = input[name];
  }
  return { ...checked, extra: Object.keys(extra).length > 0 ? extra : undefined };
}

/** @param {any} input */
function step(input) {
  const isRevision = input.isRevision !== false && input.revisesThought > 0;
  return {
    ...pick(input, "nextThoughtNeeded sessionTitle sessionTags agentId agentName needsMoreThoughts"),
    ...payloads(input),
    content: input.thought,
    kind: isRevision ? "revision" : undefined,
    targetThoughtId: isRevision ? input.revisesThought : undefined,
    branchId: input.branchId || undefined,
    parentThoughtId: (input.branchId && input.branchFromThought) || undefined,
    thoughtType: input.thoughtType ?? "reasoning",
    thoughtNumber: input.thoughtNumber < 1 ? undefined : input.thoughtNumber,
    totalThoughts: input.totalThoughts < 1 ? undefined : input.totalThoughts,
    requirePayload: true,
  };
}

/** @param {Error} error */
function inItsOwnNames(error) {
  error.message = error.message
    .replace(/^content\b/, "thought")
    .replaceAll("parentThoughtId", "branchFromThought")
    .replaceAll("targetThoughtId", "revisesThought");
  throw error;
}

/** @param {any} input */
export async function thought(input) {
  if (typeof input?.thought !== "string" || typeof input.nextThoughtNeeded !== "boolean") {
    const usage = 'tb.thought({ thought: "...", nextThoughtNeeded: true })';
    throw invalid(`tb.thought needs both of these: ${usage}; tb.thought.forward({ content }) needs only the text`);
  }
  const recorded = await native("thought.record", step(input)).catch(inItsOwnNames);
  const { number: thoughtNumber, sessionId, sessionTitle: goal, totalThoughts, nextThoughtNeeded } = recorded;
  if (nextThoughtNeeded && !input.verbose) return { thoughtNumber, sessionId, goal };

  const branches = (await everyItem("thought.session.branches", { sessionId }, "branches")).map((it) => it.branchId);
  const state = { thoughtNumber, totalThoughts, nextThoughtNeeded, branches, thoughtHistoryLength: recorded.position };
  if (!nextThoughtNeeded) {
    return {
      ...state,
      sessionId: null,
      sessionClosed: true,
      closedSessionId: sessionId,
      auditManifest: recorded.audit,
    };
  }
  const unsaid = { thought: undefined, timestamp: undefined, contextData: undefined };
  return given({ ...state, sessionId, goal, ...thoughtData(recorded), ...unsaid });
}
