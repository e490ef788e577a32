import { useEffect, useMemo, useState } from "react";
import { type Drawing, withPositions, type Workflow } from "./drawing";

interface Draft {
  drawing: Drawing;
  /** The `updatedAt` of the version that it began as. */
  base: string;
}

/** By workflow, so that a look at another view loses nothing. */
const unsaved = new Map<string, Draft>();
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** The saved graph until it is edited, and from then the edited one. */
export function useDraft(workflow: Workflow) {
  const { id, updatedAt } = workflow;
  const saved = useMemo(() => withPositions(workflow), [workflow]);
  const [draft, setDraft] = useState(unsaved.get(id));
  useEffect(() => void (draft ? unsaved.set(id, draft) : unsaved.delete(id)), [id, draft]);
  return {
    drawing: draft?.drawing ?? saved,
    isUnsaved: draft !== undefined,
    isOutdated: draft !== undefined && draft.base < updatedAt,
    edit: (edit: (drawing: Drawing) => Drawing) =>
      setDraft((draft) => ({ base: draft?.base ?? updatedAt, drawing: edit(draft?.drawing ?? saved) })),
    discard() {
      unsaved.delete(id);
      setDraft(undefined);
    },
    /** Edits that were made while it was being saved stay unsaved. */
    wasSaved: (drawing: Drawing, base: string) =>
      setDraft((draft) => (draft && draft.drawing !== drawing ? { ...draft, base } : undefined)),
  };
}
