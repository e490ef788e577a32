import type { Entry } from "../../api/ledger";

/** Its `changes` are cut short: to none in a listing. */
export interface Shown extends Entry {
  changeCount?: number;
  summaryHash?: string;
}

export interface Listing {
  entries: Shown[];
  older: number | null;
  newer: number | null;
}

export interface Verdict {
  at: string;
  entries: number;
  records: number;
  brokenAt: number | null;
  problems: string[];
}

export interface Standing {
  entries: number;
  checkpoint: { store: string; seq: number; hash: string; signature: string; key: string } | null;
  /** Why there is no checkpoint to trust. */
  problem: string | null;
  verdict: Verdict | null;
}

/** An address with those of the parameters that have a value. */
export function withQuery(address: string, parameters: Record<string, string | number | null>) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "" && value !== null);
  return given.length
    ? `${address}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : address;
}

/** The page's stream is the project's, so the system's ledger is asked now and then. */
export const freshness = (system: string) => (system ? { everyMs: 3000 } : { follows: () => true });
