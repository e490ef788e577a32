import { useMemo, useState } from "react";
import { chainOf, type Fork, MAIN } from "./model";

export interface Folding {
  open: Set<string>;
  unfold(chains: string[]): void;
  /** Branches that fork from these are folded with them. */
  fold(chains: string[]): void;
}

/** Opening a branch opens those that it forks from, also if they are not loaded yet. */
export function useFolding(forks: Fork[]): Folding {
  const [chosen, setChosen] = useState<string[]>([]);
  return useMemo(() => {
    const parents = new Map(forks.map(({ branchId, parent }) => [branchId, parent ? chainOf(parent) : MAIN]));
    function lineOf(chain: string) {
      const line = new Set<string>();
      for (let at = chain; at !== MAIN && !line.has(at); at = parents.get(at) ?? MAIN) line.add(at);
      return [...line];
    }
    const open = new Set(chosen.flatMap(lineOf));
    return {
      open,
      unfold: (chains) => setChosen((chosen) => [...new Set([...chosen, ...chains])]),
      fold(chains) {
        const folded = new Set(chains);
        setChosen([...open].filter((chain) => !lineOf(chain).some((above) => folded.has(above))));
      },
    };
  }, [chosen, forks]);
}
