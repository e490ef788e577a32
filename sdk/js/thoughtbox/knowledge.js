// Thoughtbox's `tb.knowledge`.

import { everyItem, given, native } from "./native.js";

/** The most that `knowledge.graph.traverse` allows, since Thoughtbox has no bound. */
const WIDEST_WALK = { maxNodes: 10_000, maxRelations: 20_000 };
const DEEPEST_WALK = 100;

/**
 * Thoughtbox names an entity by its id alone. Other references stay whole.
 * @param {string} reference
 */
const idOf = (reference) => reference.replace(/^entity:[^:]*:/, "");

/**
 * Thoughtbox takes empty text for none.
 * @param {unknown} value
 */
const optional = (value) => value || undefined;

/** @param {unknown} value */
const listOf = (value) => (typeof value === "string" ? [value] : value);

/**
 * An entity made by the native operations may have no name or label.
 * @param {any} entity
 */
const heading = ({ id, name, type, label }) => ({ id, name: name ?? id, type, label: label ?? name ?? id });

/** @param {{ type: string, count: number }[]} counts */
const byType = (counts) => Object.fromEntries(counts.map(({ type, count }) => [type, count]));

/** @param {any} observation */
const observationOf = ({ id, entityRef, content, sourceSession, createdBy, createdAt }) =>
  given({
    id,
    entity_id: idOf(entityRef),
    content,
    source_session: sourceSession,
    added_by: createdBy,
    added_at: createdAt,
    valid_from: createdAt,
  });

/** @type {import("./native.js").Table} */
export const knowledge = {
  async createEntity({ name, type, label, properties, created_by, visibility } = {}) {
    const entity = await native("knowledge.entity.create", {
      type,
      // Both are required here, and the operation refuses them only if they are empty.
      name: name ?? "",
      label: label ?? "",
      content: properties,
      createdBy: created_by,
      visibility: optional(visibility),
      reuse: true,
    });
    return { id: entity.id, entity_id: entity.id, name: entity.name, type: entity.type, created_at: entity.createdAt };
  },

  async getEntity(which) {
    const id = typeof which === "object" ? (which?.entityId ?? which?.entity_id) : which;
    const entity = await native("knowledge.entity.get", { id, limit: 1000 });
    const observations = entity.next
      ? await everyItem("knowledge.observation.list", { entityId: entity.ref }, "observations")
      : entity.observations;
    return given({
      ...heading(entity),
      properties: entity.content ?? {},
      created_at: entity.createdAt,
      updated_at: entity.updatedAt,
      created_by: entity.createdBy,
      visibility: entity.visibility,
      valid_from: entity.createdAt,
      superseded_by: entity.supersededBy && idOf(entity.supersededBy),
      // A read writes nothing here, so these keep the values of an entity that has never been used.
      access_count: 0,
      last_accessed_at: entity.createdAt,
      importance_score: 0.5,
      observations: observations.map(observationOf),
    });
  },

  async listEntities({ types, visibility, name_pattern, created_after, created_before, limit, offset } = {}) {
    const filter = {
      types: listOf(types),
      visibilities: listOf(visibility),
      namePattern: name_pattern,
      createdAfter: optional(created_after),
      createdBefore: optional(created_before),
      includeSuperseded: true,
    };
    const start = offset > 0 ? Number(offset) : 0;
    const end = limit > 0 ? start + Number(limit) : Infinity;
    const found = [];
    let after;
    do {
      const page = await native("knowledge.entity.list", { ...filter, limit: Math.min(end, 1000), after });
      found.push(...page.entities.map((/** @type {any} */ it) => ({ ...heading(it), created_at: it.createdAt })));
      after = page.next;
    } while (after && found.length < end);
    const entities = found.slice(start, end);
    return { count: entities.length, entities };
  },

  async addObservation({ entity_id, content, source_session, added_by } = {}) {
    const args = { entityId: entity_id, content, sourceSession: source_session, createdBy: added_by };
    const { id, entityRef, createdAt } = await native("knowledge.observation.add", args);
    return { observation_id: id, entity_id: idOf(entityRef), added_at: createdAt };
  },

  async createRelation({ from_id, to_id, relation_type, properties, created_by } = {}) {
    const args = { source: from_id, target: to_id, type: relation_type, properties, createdBy: created_by };
    const { id, source, target, type, createdAt } = await native("knowledge.relation.create", args);
    return { relation_id: id, from_id: idOf(source), to_id: idOf(target), type, created_at: createdAt };
  },

  async queryGraph({ start_entity_id, relation_types, max_depth } = {}) {
    const depth = max_depth ?? 3;
    /** @type {{ nodes: any[], relations: any[], truncated: boolean }} */
    const { nodes, relations, truncated } = await native("knowledge.graph.traverse", {
      start: start_entity_id,
      direction: "outgoing",
      relationTypes: listOf(relation_types),
      maxDepth: depth > DEEPEST_WALK ? DEEPEST_WALK : depth,
      ...WIDEST_WALK,
    });
    const entities = nodes
      .filter(({ kind }) => kind === "entity")
      .map((node) => heading({ ...node, label: node.title }));
    return given({
      entity_count: entities.length,
      relation_count: relations.length,
      max_depth: depth,
      entities,
      relations: relations.map(({ id, source, target, type }) => ({
        id,
        from_id: idOf(source),
        to_id: idOf(target),
        type,
      })),
      truncated: optional(truncated),
    });
  },

  async stats() {
    const totals = await native("knowledge.graph.stats");
    const now = new Date().toISOString();
    return {
      entity_counts: byType(totals.entityTypes),
      relation_counts: byType(totals.relationTypes),
      total_observations: totals.observationCount,
      avg_observations_per_entity: totals.entityCount && totals.observationCount / totals.entityCount,
      created_at: totals.createdAt ?? now,
      updated_at: totals.updatedAt ?? now,
    };
  },
};
