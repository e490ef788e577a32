// Runs move the ledger at every step, so these reads follow only the records that they show.

import { redacts } from "../../api/feed";
import type { Entry } from "../../api/ledger";
import { useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";

export type Agent = Result<typeof tb.agent.get>;
export type Report = Result<typeof tb.agent.run.get>;

export function changing(collection: string, key?: string) {
  const isOurs = (change: { collection: string; key: string }) =>
    change.collection === `agent/${collection}` && (!key || change.key === key);
  const follows = (entry: Entry) => redacts(entry) || (entry.changes?.some(isOurs) ?? entry.partial === true);
  return { follows };
}

export const useAgent = (id: string | null) => useRead(tb.agent.get, id ? { agent: id } : null, changing("agents"));

/** To choose from. */
export const useAgents = () => useRead(tb.agent.list, { limit: 1000 }, changing("agents")).data?.agents;
