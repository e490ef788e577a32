/** A plugin, as /api/plugins gives it. One that cannot be loaded has no manifest, and so only nulls for its parts. */
export interface Plugin {
  name: string;
  version: string | null;
  description: string | null;
  digest: string;
  publisher: string | null;
  signer: string | null;
  signature: "builtIn" | "trusted" | "unsigned" | "untrusted" | "revoked";
  problem: string | null;
  operations: number;
  collections: string[] | null;
  imports: string[] | null;
  asks: Asks | null;
  grants: Grants | null;
  denials: { time: string; identity: string; operation: string; reason: string }[];
}

export const SWITCHES = [
  "command",
  "model",
  "catalog",
  "shared",
  "git",
  "signing",
  "embed",
  "jobs",
  "upstream",
  "erase",
] as const;
type Switches = Partial<Record<(typeof SWITCHES)[number], boolean>>;
type Access = "read" | "read-write";

export interface Asks extends Switches {
  files?: Access;
  secrets?: string[];
  network?: string[];
}

/** A switch that is absent cannot be withheld. */
export interface Grants extends Switches {
  files: Access | null;
  paths: string[] | null;
  sandbox: string;
  secrets: string[];
  network: [origins: string, isAllowed: boolean][];
  ceiling: [origins: string, isAllowed: boolean][];
  privateNetwork: boolean;
}
