// What has been typed in cells and is not yet saved. The browser keeps it, so it outlives a reload or a failed save.

import { useSyncExternalStore } from "react";
import type { Result, tb } from "../../api/tb";

export type Cell = Result<typeof tb.notebook.cell.get>;

export interface Draft {
  project: string;
  notebookId: string;
  cellId: string;
  /** To add the cell again, should someone delete it. */
  kind: Cell["kind"];
  filename: string | null;
  /** The content that the typing began from. */
  base: string;
  text: string;
}

const PREFIX = "witmoot.draft.";

const keyOf = ({ project, notebookId, cellId }: Pick<Draft, "project" | "notebookId" | "cellId">) =>
  PREFIX + JSON.stringify([project, notebookId, cellId]);

function stored(): [string, Draft][] {
  try {
    return Object.entries(localStorage).flatMap(([key, text]) =>
      key.startsWith(PREFIX) ? [[key, JSON.parse(text)]] : [],
    );
  } catch {
    return [];
  }
}

let drafts = new Map(stored());
const listeners = new Set<() => void>();
/** Those that the browser refused to keep. */
const onlyInMemory = new Set<string>();

addEventListener("beforeunload", (event) => onlyInMemory.size > 0 && event.preventDefault());

function set(key: string, draft: Draft | undefined) {
  drafts = new Map(drafts);
  onlyInMemory.delete(key);
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    if (draft) onlyInMemory.add(key);
  }
  listeners.forEach((listener) => listener());
}

export const keepDraft = (draft: Draft) => set(keyOf(draft), draft);

export const dropDraft = (draft: Draft) => set(keyOf(draft), undefined);

export const draftsOf = (project: string, notebookId: string, all = drafts) =>
  [...all.values()].filter((draft) => draft.project === project && draft.notebookId === notebookId);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDrafts = (project: string, notebookId: string) =>
  draftsOf(
    project,
    notebookId,
    useSyncExternalStore(subscribe, () => drafts),
  );
