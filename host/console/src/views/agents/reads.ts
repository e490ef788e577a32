// Runs move the ledger at every step, so these reads follow only the records that they show.

import type { Entry } from "../../api/ledger";
import { useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";

export type Agent = Result<typeof tb.agent.get>;
export type Report = Result<typeof tb.agent.run.get>;

export function changing(collection: string, key?: string) {
  const follows = ({ changes }: Entry) =>
    changes?.some((change) => change.collection === `agent/${collection}` && (!key || change.key === key)) ?? true;
  return { follows };
}

export const useAgent = (id: string | null) => useRead(tb.agent.get, id ? { agent: id } : null, changing("agents"));

/** To choose from. */
export const useAgents = () => useRead(tb.agent.list, { limit: 1000 }, changing("agents")).data?.agents;
