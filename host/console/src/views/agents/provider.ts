import { post } from "../../api/http";
import { useMay } from "../../api/me";
import { useRoute } from "../../api/reads";

export interface Provider {
  name: string;
  baseUrl: string;
  /** The name of the secret. The key itself never leaves the server. */
  keySecret: string | null;
  tokensPerRun: number | null;
  tokensPerDay: number | null;
  today: { calls: number; promptTokens: number; completionTokens: number };
}

/** They belong to no project, so this project's ledger does not tell of them. */
export const useProviders = () => useRoute<Provider[]>(useMay("operate") ? "/api/providers" : null, { everyMs: 5000 });

export const modelsOf = async (name: string, signal?: AbortSignal) =>
  (await post<{ models: string[] }>("/api/providers/test", { name }, signal)).models;
