// A notebook's cells, with what is typed in them and the saving of it.

import type { InfiniteData } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useMe } from "../../api/me";
import { nextPage } from "../../api/pages";
import { reads, usePages } from "../../api/reads";
import { nameOf, type Result, tb } from "../../api/tb";
import { type Cell, type Draft, draftsOf, dropDraft, keepDraft, useDrafts } from "./drafts";

type Pages = InfiniteData<Result<typeof tb.notebook.document.get>>;

export type Editing = ReturnType<typeof useEditing>;

const PAGE = 50;

/** So that a cell does not show its old content between the end of its draft and the next read. */
async function showSaved(saved: Cell) {
  const filter = { queryKey: [nameOf(tb.notebook.document.get), { notebookId: saved.notebookId }] };
  const withSaved = (cells: Cell[]) => cells.map((cell) => (cell.id === saved.id ? saved : cell));
  await reads.cancelQueries(filter);
  reads.setQueriesData<Pages>(
    filter,
    (data) => data && { ...data, pages: data.pages.map((page) => ({ ...page, cells: withSaved(page.cells) })) },
  );
  void reads.invalidateQueries(filter);
  // The cache tells its readers in a task of its own.
  await new Promise((resume) => setTimeout(resume));
}

export function useEditing(notebookId: string) {
  const { project } = useMe();
  const read = usePages(tb.notebook.document.get, { notebookId, limit: PAGE }, nextPage);
  const drafts = useDrafts(project, notebookId);
  const [saving, setSaving] = useState<string>();
  const [failures, setFailures] = useState<Record<string, Error | undefined>>({});
  const lastSave = useRef(Promise.resolve(true));
  // A cell that moves between the reads of two pages may be on both.
  const cells = new Map(read.data?.pages.flatMap((page) => page.cells).map((cell) => [cell.id, cell]));
  const draftOf = (cellId: string) => draftsOf(project, notebookId).find((draft) => draft.cellId === cellId);

  // A save whose answer was lost, or typing that was undone, leaves nothing to save.
  const settled = drafts.find(({ cellId, text }) => cellId !== saving && cells.get(cellId)?.content === text);
  useEffect(() => void (settled && dropDraft(settled)), [settled]);

  function type({ id: cellId, kind, filename, content }: Cell, text: string) {
    keepDraft({ project, notebookId, cellId, kind, filename, base: draftOf(cellId)?.base ?? content, text });
  }

  async function send(cellId: string): Promise<boolean> {
    const sent = draftOf(cellId);
    if (!sent) return true;
    setSaving(cellId);
    try {
      const saved = await tb.notebook.cell.update({
        notebookId,
        cellId,
        content: sent.text,
        expectedContent: sent.base,
      });
      await showSaved(saved);
      const now = draftOf(cellId);
      if (now?.text === sent.text) dropDraft(now);
      else if (now) keepDraft({ ...now, base: saved.content });
      setFailures((failures) => ({ ...failures, [cellId]: undefined }));
      return true;
    } catch (error) {
      setFailures((failures) => ({ ...failures, [cellId]: error as Error }));
      return false;
    } finally {
      setSaving(undefined);
    }
  }

  /** Saves take turns, as each starts from what the last one left. It gives whether the cell is now saved. */
  const save = (cellId: string) => (lastSave.current = lastSave.current.then(() => send(cellId)));

  async function saveAll() {
    const saved = await Promise.all(drafts.filter(({ cellId }) => cells.has(cellId)).map(({ cellId }) => save(cellId)));
    return saved.every(Boolean);
  }

  /** Ends a conflict, with this text in place of what someone else wrote. */
  function overrule(draft: Draft, theirs: Cell, text: string) {
    keepDraft({ ...draft, base: theirs.content, text });
    return save(draft.cellId);
  }

  function discard(draft: Draft) {
    dropDraft(draft);
    setFailures((failures) => ({ ...failures, [draft.cellId]: undefined }));
  }

  return { read, cells, drafts, saving, failures, type, save, saveAll, overrule, discard };
}
