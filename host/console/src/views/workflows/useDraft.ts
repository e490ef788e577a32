import { useEffect, useMemo, useState } from "react";
import { type Drawing, withPositions, type Workflow } from "./drawing";

interface Draft {
  drawing: Drawing;
  /** The `updatedAt` of the version that it began as. */
  base: string;
  /** What an undo goes back to. None is the saved version. */
  before?: Draft;
  editedAt: number;
}

/** Typing or dragging without a pause this long is undone as one. */
const PAUSE_MS = 700;
const sizeOf = ({ nodes, edges }: Drawing) => `${nodes.length} ${edges.length}`;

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
    edit(edit: (drawing: Drawing) => Drawing) {
      const editedAt = Date.now();
      setDraft((draft) => {
        const drawing = edit(draft?.drawing ?? saved);
        const goesOn = draft && editedAt - draft.editedAt < PAUSE_MS && sizeOf(drawing) === sizeOf(draft.drawing);
        return { base: draft?.base ?? updatedAt, drawing, before: goesOn ? draft.before : draft, editedAt };
      });
    },
    undo: () => setDraft((draft) => draft?.before),
    discard() {
      unsaved.delete(id);
      setDraft(undefined);
    },
    /** Edits that were made while it was being saved stay unsaved. */
    wasSaved: (drawing: Drawing, base: string) =>
      setDraft((draft) => (draft && draft.drawing !== drawing ? { ...draft, base, before: undefined } : undefined)),
  };
}
