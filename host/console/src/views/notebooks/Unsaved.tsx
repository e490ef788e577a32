// What was typed, when someone else has changed or deleted the cell meanwhile.

import { useAction } from "../../api/action";
import { ApiError } from "../../api/http";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Button } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { type Cell, type Draft, dropDraft } from "./drafts";
import type { Editing } from "./editing";

const t = words(
  {
    changed: "Someone changed this cell while you were editing it. Your text is above, and theirs is:",
    mine: "Keep mine",
    theirs: "Take theirs",
    both: "Keep both",
    deleted: "Someone deleted a cell before your changes were saved. You had typed:",
    restore: "Add it back",
    discard: "Discard it",
  },
  {
    changed: "你编辑期间，有人修改了这个单元格。上面是你的内容，对方的内容如下：",
    mine: "保留我的",
    theirs: "采用对方的",
    both: "两者都保留",
    deleted: "你的修改还没保存，单元格就被别人删除了。你输入的内容如下：",
    restore: "重新添加",
    discard: "放弃",
  },
);

export function Conflict({ draft, theirs, editing }: { draft: Draft; theirs: Cell; editing: Editing }) {
  const keep = (text: string) => () => editing.overrule(draft, theirs, text);
  return (
    <div className="notice notebook-unsaved" data-tone="warning" role="alert">
      <p>{t.changed}</p>
      <Code>{theirs.content}</Code>
      <div className="row wrap">
        <Button needs="change" onClick={keep(draft.text)}>
          {t.mine}
        </Button>
        <Button onClick={() => editing.discard(draft)}>{t.theirs}</Button>
        <Button needs="change" onClick={keep(`${draft.text}\n\n${theirs.content}`)}>
          {t.both}
        </Button>
      </div>
    </div>
  );
}

export function Orphan({ draft, canReturn }: { draft: Draft; canReturn: boolean }) {
  const restoring = useAction(async () => {
    const cell = { notebookId: draft.notebookId, kind: draft.kind, content: draft.text };
    await tb.notebook.cell.add({ ...cell, filename: draft.filename }).catch((error: unknown) => {
      const isNameTaken = error instanceof ApiError && error.code === "conflict";
      return isNameTaken ? tb.notebook.cell.add(cell) : Promise.reject(error);
    });
    dropDraft(draft);
  });
  return (
    <div className="notice notebook-unsaved" data-tone="warning" role="alert">
      <p>{t.deleted}</p>
      <Code>{draft.text}</Code>
      <div className="row wrap">
        {canReturn && (
          <Button needs="change" busy={restoring.isPending} onClick={() => restoring.mutate()}>
            {t.restore}
          </Button>
        )}
        <Button onClick={() => dropDraft(draft)}>{t.discard}</Button>
      </div>
    </div>
  );
}
