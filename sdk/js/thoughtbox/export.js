// Thoughtbox's JSON and cipher forms of a session.

import { native } from "./native.js";
import { numberIn, thoughtData } from "./thought.js";

const CIPHER_CHARACTERS = 150;
const ANCHOR = /@([\w-]+):S(\d+)(?:-S(\d+))?/g;

/**
 * @param {any} session In Thoughtbox's form.
 * @param {any[]} entries Native thoughts.
 * @param {boolean} includeMetadata
 */
export function cipher(session, entries, includeMetadata) {
  const lines = entries.map(thoughtData).map((/** @type {any} */ data) => {
    const characters = Array.from(data.thought.replace(/\s+/g, " "));
    const text = characters.slice(0, CIPHER_CHARACTERS).join("") + (characters.length > CIPHER_CHARACTERS ? "..." : "");
    const marks = [data.branchId && `B:${data.branchId}`, data.isRevision && `R${data.revisesThought}`];
    return [`[${data.thoughtNumber}/${data.totalThoughts}]`, ...marks.filter(Boolean), text].join(" ");
  });
  const heading = includeMetadata ? [`# ${session.title}`, `T:${session.tags.join(",")} N:${entries.length}`, ""] : [];
  return [...heading, ...lines].join("\n");
}

/**
 * @param {any} session In Thoughtbox's form.
 * @param {any[]} entries Native thoughts: the main chain by number, then each branch.
 * @param {boolean} resolveAnchors
 */
export async function json(session, entries, resolveAnchors) {
  const nodes = linked(entries);
  const { audit } =
    session.status === "completed"
      ? await native("thought.session.analyze", { sessionId: session.id })
      : { audit: undefined };
  const crossReferences = resolveAnchors ? await anchors(entries) : undefined;
  const [revisionAnalysis, exportedAt] = [revisionsIn(nodes), new Date().toISOString()];
  const whole = { version: "1.0", session, nodes, revisionAnalysis, exportedAt, auditManifest: audit, crossReferences };
  return JSON.stringify(whole, null, 2);
}

/** @param {any[]} entries */
function linked(entries) {
  /** @type {Map<string, any>} */
  const nodes = new Map();
  for (const [index, entry] of entries.entries()) {
    const { id, branchId, parentThoughtId: branchOrigin } = entry;
    const prev = entries[index - 1]?.branchId === branchId ? entries[index - 1].id : branchOrigin;
    const revisesNode = entry.kind === "revision" ? entry.targetThoughtId : null;
    const revisionMetadata = {
      isOriginal: revisesNode === null,
      isRevision: revisesNode !== null,
      revisesThought: numberIn(revisesNode) ?? null,
      revisedBy: [],
      revisionDepth: 0,
      revisionChainId: `chain-${id}`,
    };
    nodes.set(id, {
      id,
      data: thoughtData(entry),
      prev,
      next: [],
      revisesNode,
      branchOrigin,
      branchId,
      revisionMetadata,
    });
  }
  // In the order of writing, so that a revision comes after what it revises.
  for (const { id } of entries.toSorted((a, b) => a.position - b.position)) {
    const { prev, revisesNode, revisionMetadata, data } = nodes.get(id);
    nodes.get(prev)?.next.push(id);
    const revised = nodes.get(revisesNode)?.revisionMetadata;
    if (!revised) continue;
    revised.revisedBy.push(data.thoughtNumber);
    Object.assign(revisionMetadata, {
      revisionDepth: revised.revisionDepth + 1,
      revisionChainId: revised.revisionChainId,
    });
  }
  return [...nodes.values()];
}

/** @param {any[]} nodes */
function revisionsIn(nodes) {
  const revisions = nodes.filter((node) => node.revisionMetadata.isRevision).map((node) => node.data);
  const distance = revisions.reduce((sum, data) => sum + Math.abs(data.thoughtNumber - data.revisesThought), 0);
  const [most] = nodes
    .map((node) => ({ thoughtNumber: node.data.thoughtNumber, revisionCount: node.revisionMetadata.revisedBy.length }))
    .sort((a, b) => b.revisionCount - a.revisionCount);
  return {
    totalRevisions: revisions.length,
    mostRevisedThought: most?.revisionCount ? most : null,
    avgTemporalDistance: distance / (revisions.length || 1),
    revisionDensity: (100 * revisions.length) / (nodes.length || 1),
  };
}

/**
 * Each `@keyword:S1` or `@keyword:S1-S3`, by the number of the thought that has it, with the latest session that the
 * keyword is part of.
 * @param {any[]} entries
 */
async function anchors(entries) {
  /** @type {Record<number, object[]>} */
  const found = {};
  /** @type {Map<string, any>} */
  const sessions = new Map();
  for (const { number, content } of entries) {
    for (const [anchor, keyword, start, end = start] of content.matchAll(ANCHOR)) {
      if (!sessions.has(keyword)) {
        sessions.set(keyword, (await native("thought.session.list", { contains: keyword, limit: 1 })).sessions[0]);
      }
      const { id: sessionId = null, title: sessionTitle = null } = sessions.get(keyword) ?? {};
      (found[number] ??= []).push({ anchor, keyword, start: Number(start), end: Number(end), sessionId, sessionTitle });
    }
  }
  return found;
}
