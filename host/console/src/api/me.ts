import { createContext, useContext } from "react";

export interface Me {
  version: string;
  identity: string;
  role: "reader" | "agent" | "reviewer" | "operator";
  signedIn: boolean;
  /** May use the operator's routes. */
  isOperator: boolean;
  /** Served by `witmoot board serve`. */
  boardOnly: boolean;
  project: string;
  projects: string[];
  seq: number;
}

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = useContext(MeContext);
  if (!me) throw new Error("a view was rendered outside the shell");
  return me;
}

/** What a control needs of its viewer. The server checks again. */
export type Right = "change" | "operate";

export const allows = (me: Me, right: Right) => (right === "operate" ? me.isOperator : me.role !== "reader");

export const useMay = (right: Right) => allows(useMe(), right);
