import type { ReadOptions } from "../../api/reads";

export type State = "pending" | "approved" | "denied" | "used" | "expired";

export interface Request {
  id: string;
  project: string;
  state: State;
  operation: string;
  /** JSON text. Null once it has been redacted. */
  arguments: string | null;
  truncated: boolean;
  caller: string;
  authenticated: boolean;
  persona: string | null;
  via: string[];
  askedAt: string;
  expiresAt: string;
  decidedBy: string | null;
  decidedAt: string | null;
  reason: string | null;
  usedAt: string | null;
}

export interface Rule {
  pattern: string;
  token: string | null;
  lifetimeMs: number;
  exceptImports: boolean;
  /** Given if it matches no operation. */
  warning?: string;
}

/** Other projects' requests, new rules and expiry make no entry in this project. */
export const LIVE: ReadOptions = { follows: ["witmoot.approvals"], everyMs: 5000 };
