// Thoughtbox's `tb.session`.

import { cipher, json } from "./export.js";
import { everyItem, given, invalid, named, native, pick, unsupported } from "./native.js";
import { thoughtData } from "./thought.js";

const LARGEST_PAGE = 1000;

/** @param {any} summary A native session. */
const sessionData = (summary) =>
  given({
    ...pick(summary, "id title description tags"),
    thoughtCount: summary.mainThoughtCount,
    branchCount: summary.branchCount,
    status: summary.status === "active" ? "active" : "completed",
    partitionPath: summary.createdAt.slice(0, "YYYY-MM".length),
    createdAt: summary.createdAt,
    updatedAt: summary.updatedAt,
    lastAccessedAt: summary.updatedAt,
  });

/** @param {any} filter */
async function listed({ limit = 10, offset = 0, ...filter }) {
  const sessions = [];
  let page;
  do {
    const size = Math.min(limit - sessions.length, LARGEST_PAGE);
    page = await native("thought.session.list", { ...filter, limit: size, offset: offset + sessions.length });
    sessions.push(...page.sessions.map(sessionData));
  } while (page.hasMore && sessions.length < limit);
  return { sessions, count: sessions.length, hasMore: page.hasMore };
}

/** @param {string | undefined} sessionId */
async function whole(sessionId) {
  const { session } = await native("thought.session.get", { sessionId, limit: 1 });
  const entries = await everyItem("thought.session.get", { sessionId: session.id }, "thoughts");
  return { session: sessionData(session), entries };
}

/** @param {object} request */
async function resumed(request) {
  const { session, lastThought } = await native("thought.session.resume", request);
  const { mainThoughtCount: thoughtCount, highestNumber: currentThoughtNumber, branchCount } = session;
  const nextThoughtNumber = currentThoughtNumber + 1;
  return {
    success: true,
    sessionId: session.id,
    session: sessionData(session),
    thoughtCount,
    lastThought: lastThought && thoughtData(lastThought),
    message: `This is now your session, and its next thought is number ${nextThoughtNumber}.`,
    restoration: { thoughtCount, currentThoughtNumber, branchCount, nextThoughtNumber },
  };
}

/**
 * The native filter of a query, and its label.
 * @param {any} query
 * @returns {[object, string]}
 */
function filterOf({ type, start, end, referencesThought, revisionsOf }) {
  const modes = [type, start ?? end, referencesThought, revisionsOf].filter((value) => value != null);
  if (modes.length !== 1 || (start == null) !== (end == null)) {
    throw invalid(
      "tb.session.queryThoughts takes one of `type`, `start` with `end`, `referencesThought`, `revisionsOf`",
    );
  }
  if (type != null) return [type.length === 1 ? { mark: type } : { thoughtType: type }, `type:${type}`];
  if (start != null) return [{ start, end }, `range:${start}-${end}`];
  if (revisionsOf != null) return [{ revisionsOf }, `revisions:S${revisionsOf}`];
  return [{ referencesThought }, `references:S${referencesThought}`];
}

/**
 * @param {string} sessionId
 * @param {boolean} includeMetadata
 */
async function markdown(sessionId, includeMetadata) {
  let [content, after] = ["", undefined];
  do {
    const part = await native("thought.session.export", { sessionId, after });
    [content, after] = [content + part.content, part.next];
  } while (after);
  return includeMetadata ? content : content.slice(content.indexOf("\n## ") + 1);
}

/** @param {number} value */
const rounded = (value) => Math.round(value * 100) / 100;

/** @type {import("./native.js").Table} */
export const session = {
  list: (filter) => listed(given(pick(filter ?? {}, "limit offset tags"))),

  async get(...values) {
    const { session, entries } = await whole(named("session.get", ["sessionId"], values).sessionId);
    const thoughts = entries.map(thoughtData);
    const branches = Object.groupBy(
      thoughts.filter((data) => data.branchId),
      (data) => String(data.branchId),
    );
    return { session, thoughts: thoughts.filter((data) => !data.branchId), branches };
  },

  async search(...values) {
    const { query, limit } = named("session.search", ["query", "limit"], values);
    if (typeof query !== "string") throw invalid("tb.session.search needs the text to look for");
    const { sessions, count } = await listed(given({ contains: query, limit }));
    return { sessions, count, query };
  },

  resume(...values) {
    const { sessionId } = named("session.resume", ["sessionId"], values);
    if (!sessionId) throw invalid("tb.session.resume needs a sessionId; tb.session.resumeLatest() needs none");
    return resumed({ sessionId });
  },

  resumeLatest: (filter) =>
    resumed({ tags: filter?.tags }).catch((error) => {
      if (error.code !== "not-found") throw error;
      return { success: false, message: error.message };
    }),

  async queryThoughts(request) {
    const [filter, query] = filterOf(request ?? {});
    const { sessionId } = request;
    const thoughts = (await everyItem("thought.session.query", { sessionId, ...filter }, "thoughts")).map((entry) => ({
      thoughtNumber: entry.number,
      thought: entry.content,
      timestamp: entry.createdAt,
      type: /^S\d+\|([HECQRPOAX])\|/.exec(entry.content)?.[1],
      isRevision: entry.kind === "revision",
      branchId: entry.branchId,
    }));
    return { sessionId, query, thoughts, count: thoughts.length };
  },

  async export(...values) {
    const request = named("session.export", ["sessionId", "format"], values);
    const { sessionId, format = "markdown", includeMetadata = true, resolveAnchors = true } = request;
    if (format === "markdown") return { sessionId, format, content: await markdown(sessionId, includeMetadata) };
    if (format !== "json" && format !== "cipher")
      throw invalid(`there is no format "${format}"; use markdown, cipher or json`);
    const { session, entries } = await whole(sessionId);
    const content =
      format === "json" ? await json(session, entries, resolveAnchors) : cipher(session, entries, includeMetadata);
    return { sessionId, format, content };
  },

  async analyze(...values) {
    const { sessionId } = named("session.analyze", ["sessionId"], values);
    const { session, ...analysis } = await native("thought.session.analyze", { sessionId });
    return {
      sessionId: session.id,
      metadata: {
        ...pick(session, "title tags thoughtCount branchCount"),
        revisionCount: analysis.revisionCount,
        duration: analysis.durationMs,
        createdAt: session.createdAt,
        lastUpdatedAt: session.updatedAt,
      },
      structure: {
        linearityScore: rounded(analysis.linearity),
        revisionRate: rounded(analysis.revisionRate),
        maxDepth: session.branchCount,
        thoughtDensity: rounded(analysis.thoughtsPerMinute),
      },
      quality: { hasConvergence: analysis.converged, isComplete: session.status !== "active" },
    };
  },

  extractLearnings() {
    throw unsupported("tb.session.extractLearnings", "read the session, and keep what you learnt with tb.knowledge");
  },
};
