import { ArrowDown, ArrowUp, Check, ChevronDown, ChevronRight, LoaderCircle, Pencil, Play, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useAction } from "../../api/action";
import { useMay } from "../../api/me";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { CodeEditor } from "../../ui/CodeEditor";
import { TextField } from "../../ui/Field";
import { ConfirmButton, FormDialog } from "../../ui/Form";
import { Failure } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import type { Cell } from "./drafts";
import type { Editing } from "./editing";
import { OutputView } from "./OutputView";
import { Conflict } from "./Unsaved";

const t = words(
  {
    title: "Title",
    markdown: "Text",
    run: "Run",
    runHint: "Run (Ctrl+Enter)",
    edit: "Edit",
    done: "Done",
    show: "Show the file",
    rename: "Rename",
    filename: "Filename",
    renameHint: "Cells that import it are not rewritten.",
    up: "Move up",
    down: "Move down",
    delete: "Delete the cell",
    question: "This deletes the cell and its output.",
    unsaved: "Not saved yet",
    erased: "Erased",
    blank: "An empty text cell",
    placeholder: "Markdown. Ctrl+Enter shows it.",
  },
  {
    title: "标题",
    markdown: "文本",
    run: "运行",
    runHint: "运行（Ctrl+Enter）",
    edit: "编辑",
    done: "完成",
    show: "显示文件",
    rename: "重命名",
    filename: "文件名",
    renameHint: "导入它的单元格不会随之修改。",
    up: "上移",
    down: "下移",
    delete: "删除单元格",
    question: "这会删除该单元格及其输出。",
    unsaved: "尚未保存",
    erased: "已抹除",
    blank: "空的文本单元格",
    placeholder: "Markdown。按 Ctrl+Enter 显示效果。",
  },
);

interface Props {
  cell: Cell;
  editing: Editing;
  /** The viewer has just added it. */
  isNew: boolean;
  isLast: boolean;
  isRunning: boolean;
  onRun(): void;
}

export function CellView({ cell, editing, isNew, isLast, isRunning, onRun }: Props) {
  const { id: cellId, notebookId, kind, position } = cell;
  const [mayChange, frame] = [useMay("change"), useRef<HTMLElement>(null)];
  const [isOpen, setOpen] = useState(false);
  const [filename, setFilename] = useState<string>();
  const moving = useAction((position: number) => tb.notebook.cell.move({ notebookId, cellId, position }));
  const draft = editing.drafts.find((draft) => draft.cellId === cellId);
  const [text, failure] = [draft?.text ?? cell.content, editing.failures[cellId]];
  const isInConflict = draft && editing.saving !== cellId && ![draft.base, draft.text].includes(cell.content);
  const isProse = kind === "title" || kind === "markdown";
  const name = cell.filename ?? (kind === "title" ? t.title : t.markdown);
  const showsSource = kind === "code" || isOpen || draft !== undefined;
  const save = () => !isInConflict && mayChange && editing.save(cellId);

  useEffect(() => {
    if (!isNew) return;
    setOpen(true);
    frame.current?.querySelector(".code-editor")?.shadowRoot?.querySelector<HTMLElement>("[contenteditable]")?.focus();
  }, [isNew, frame]);

  function finish() {
    void save();
    setOpen(false);
    frame.current?.focus();
  }

  return (
    <article
      ref={frame}
      className="notebook-cell"
      data-kind={kind}
      data-open={showsSource}
      aria-label={name}
      tabIndex={-1}
    >
      <header className="row">
        {kind === "code" && (
          <IconButton
            icon={isRunning ? LoaderCircle : Play}
            label={t.run}
            title={t.runHint}
            aria-busy={isRunning}
            onClick={onRun}
          />
        )}
        {kind === "package" && (
          <IconButton
            icon={showsSource ? ChevronDown : ChevronRight}
            label={t.show}
            aria-expanded={showsSource}
            onClick={() => setOpen(!isOpen)}
          />
        )}
        {!isProse && <code className="truncate">{name}</code>}
        {draft && <Badge tone="warning">{t.unsaved}</Badge>}
        {cell.redacted && <Badge>{t.erased}</Badge>}
        {mayChange && (
          <div className="notebook-tools">
            {kind === "code" && <IconButton icon={Pencil} label={t.rename} onClick={() => setFilename(name)} />}
            {isProse && (
              <IconButton
                icon={showsSource ? Check : Pencil}
                label={showsSource ? t.done : t.edit}
                onClick={showsSource ? finish : () => setOpen(true)}
              />
            )}
            <IconButton
              icon={ArrowUp}
              label={t.up}
              disabled={position === 0}
              onClick={() => moving.mutate(position - 1)}
            />
            <IconButton icon={ArrowDown} label={t.down} disabled={isLast} onClick={() => moving.mutate(position + 1)} />
            <ConfirmButton
              icon={Trash2}
              label={t.delete}
              question={t.question}
              onConfirm={async () => {
                await tb.notebook.cell.delete({ notebookId, cellId });
                if (draft) editing.discard(draft);
              }}
            />
          </div>
        )}
      </header>
      <div
        className="notebook-source"
        onBlur={save}
        onDoubleClick={() => mayChange && setOpen(true)}
        onKeyDown={(event) => {
          const isCommand = event.ctrlKey || event.metaKey;
          if (isCommand && event.key === "s") void save();
          else if (
            isProse &&
            event.key === "Enter" &&
            !event.nativeEvent.isComposing &&
            (isCommand || kind === "title") &&
            showsSource
          )
            finish();
          else return;
          event.preventDefault();
        }}
      >
        {showsSource && !isProse && (
          <CodeEditor
            label={name}
            value={text}
            onChange={mayChange ? (text) => editing.type(cell, text) : undefined}
            onRun={onRun}
          />
        )}
        {showsSource && isProse && (
          <textarea
            aria-label={name}
            autoFocus={isOpen}
            readOnly={!mayChange}
            placeholder={kind === "markdown" ? t.placeholder : undefined}
            value={text}
            onFocus={() => setOpen(true)}
            onChange={({ target }) => editing.type(cell, target.value)}
          />
        )}
        {!showsSource && kind === "title" && <h2>{text}</h2>}
        {!showsSource &&
          kind === "markdown" &&
          (text.trim() ? <Markdown>{text}</Markdown> : <p className="muted">{t.blank}</p>)}
      </div>
      {isInConflict ? (
        <Conflict draft={draft} theirs={cell} editing={editing} />
      ) : (
        draft && failure && <Failure error={failure} retry={save} />
      )}
      {cell.output && <OutputView output={cell.output} />}
      {filename !== undefined && (
        <FormDialog
          title={t.rename}
          submit={t.rename}
          onSubmit={() => tb.notebook.cell.update({ notebookId, cellId, filename })}
          onClose={() => setFilename(undefined)}
        >
          <TextField label={t.filename} hint={t.renameHint} value={filename} onChange={setFilename} required />
        </FormDialog>
      )}
    </article>
  );
}
