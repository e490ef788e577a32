import { Download, FastForward, Plus, Trash2 } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useAction } from "../../api/action";
import { ApiError } from "../../api/http";
import { useMay } from "../../api/me";
import { tb } from "../../api/tb";
import { counted, words } from "../../language";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { toast } from "../../ui/Toasts";
import { CellView } from "./CellView";
import { useEditing } from "./editing";
import { download } from "./files";
import type { Output } from "./OutputView";
import { Orphan } from "./Unsaved";

const t = words(
  {
    notebook: "Notebook",
    runAll: "Run all",
    export: "Export as",
    rights: "Cells run with your rights",
    notKept: "Your runs are read-only, and their outputs are not kept",
    delete: "Delete the notebook",
    question: "This deletes the notebook with its cells and outputs. The ledger keeps its history.",
    code: "Code",
    markdown: "Text",
    addCode: "Add a code cell",
    addMarkdown: "Add a text cell",
    unsaved: "Nothing was run, because a cell could not be saved.",
    ran: (count: number) => `Ran ${counted(count, "cell")}`,
    stopped: (left: number) => `A cell failed${left ? `, and ${counted(left, "cell")} after it did not run` : ""}.`,
  },
  {
    notebook: "笔记本",
    runAll: "全部运行",
    export: "导出为",
    rights: "单元格以你的权限运行",
    notKept: "你的运行是只读的，输出不会保存",
    delete: "删除笔记本",
    question: "这会删除笔记本及其单元格和输出。账本会保留它的历史。",
    code: "代码",
    markdown: "文本",
    addCode: "添加代码单元格",
    addMarkdown: "添加文本单元格",
    unsaved: "有单元格无法保存，因此没有运行。",
    ran: (count: number) => `已运行 ${count} 个单元格`,
    stopped: (left: number) => `有单元格运行失败${left ? `，其后的 ${left} 个没有运行` : ""}。`,
  },
);

export const LANGUAGES = { javascript: "JavaScript", typescript: "TypeScript" };

export const cellCount = (count: number) => words(counted(count, "cell"), `${count} 个单元格`);

export function Notebook({ notebookId }: { notebookId: string }) {
  const [editing, mayChange, [, navigate]] = [useEditing(notebookId), useMay("change"), useLocation()];
  const { read, cells, drafts } = editing;
  const notebook = read.data?.pages[0]?.notebook;
  const [added, setAdded] = useState<{ id: string; position: number }>();
  /** A reader's outputs, which the server does not store, with the content that gave each. */
  const [unstored, setUnstored] = useState(new Map<string, { output: Output; content?: string }>());

  const running = useAction(async (cellId: string | null) => {
    // All of them, as a cell may import any other.
    if (mayChange && !(await editing.saveAll())) throw new Error(t.unsaved);
    const report = cellId ? undefined : await tb.notebook.document.run({ notebookId });
    const outputs = cellId ? [await tb.notebook.cell.run({ notebookId, cellId })] : (report?.outputs ?? []);
    if (report)
      toast(
        report.completed ? t.ran(outputs.length) : t.stopped(report.notReached.length),
        report.completed ? "success" : "danger",
      );
    const own = outputs.map(
      (output) => [output.cellId, { output, content: cells.get(output.cellId)?.content }] as const,
    );
    if (!mayChange) setUnstored(new Map([...unstored, ...own]));
  });
  const adding = useAction(async (cell: { kind: "code" | "markdown"; position: number }) =>
    setAdded(await tb.notebook.cell.add({ notebookId, content: "", ...cell })),
  );
  const exporting = useAction(async (format: "srcbook" | "ipynb") => {
    await editing.saveAll();
    await download(notebookId, format);
  });

  const strays = drafts.filter(({ cellId }) => !cells.has(cellId));
  const { hasNextPage, isFetching, isError, fetchNextPage } = read;
  const needsMore =
    hasNextPage && !isFetching && !isError && (strays.length > 0 || (added?.position ?? 0) >= cells.size);
  useEffect(() => void (needsMore && fetchNextPage()), [needsMore, fetchNextPage, cells.size]);
  const isGone = read.error instanceof ApiError && read.error.code === "not-found";
  const orphans = isGone ? drafts : read.data && !hasNextPage ? strays : [];

  const adder = (position: number) =>
    mayChange && (
      <div className="notebook-adder" data-last={position === notebook?.cellCount}>
        <Button
          kind="quiet"
          icon={Plus}
          aria-label={t.addCode}
          onClick={() => adding.mutate({ kind: "code", position })}
        >
          {t.code}
        </Button>
        <Button
          kind="quiet"
          icon={Plus}
          aria-label={t.addMarkdown}
          onClick={() => adding.mutate({ kind: "markdown", position })}
        >
          {t.markdown}
        </Button>
      </div>
    );

  return (
    <Page
      title={notebook?.title ?? t.notebook}
      back="/notebooks"
      about={
        notebook &&
        [LANGUAGES[notebook.language], cellCount(notebook.cellCount), mayChange ? t.rights : t.notKept].join(" · ")
      }
      actions={
        notebook &&
        !isGone && (
          <>
            <Button
              kind="quiet"
              icon={Download}
              aria-label={`${t.export} Srcbook`}
              onClick={() => exporting.mutate("srcbook")}
            >
              Srcbook
            </Button>
            <Button
              kind="quiet"
              icon={Download}
              aria-label={`${t.export} Jupyter`}
              onClick={() => exporting.mutate("ipynb")}
            >
              Jupyter
            </Button>
            <ConfirmButton
              icon={Trash2}
              label={t.delete}
              question={t.question}
              onConfirm={async () => {
                await tb.notebook.document.delete({ notebookId });
                drafts.forEach(editing.discard);
                navigate("/notebooks");
              }}
            />
            <Button
              kind="primary"
              icon={FastForward}
              busy={running.isPending && running.variables === null}
              disabled={running.isPending}
              onClick={() => running.mutate(null)}
            >
              {t.runAll}
            </Button>
          </>
        )
      }
    >
      <div className="notebook-cells">
        {orphans.map((draft) => (
          <Orphan key={draft.cellId} draft={draft} canReturn={!isGone} />
        ))}
        <Loaded read={read}>
          {() =>
            cells.size === 0
              ? adder(0)
              : [...cells.values()].map((cell) => {
                  const own = unstored.get(cell.id);
                  return (
                    <Fragment key={cell.id}>
                      <CellView
                        cell={own ? { ...cell, output: { ...own.output, stale: own.content !== cell.content } } : cell}
                        editing={editing}
                        isNew={cell.id === added?.id}
                        isLast={cell.position + 1 === notebook?.cellCount}
                        isRunning={running.isPending && running.variables === cell.id}
                        onRun={() => running.isPending || running.mutate(cell.id)}
                      />
                      {adder(cell.position + 1)}
                    </Fragment>
                  );
                })
          }
        </Loaded>
        <More pages={read} />
      </div>
    </Page>
  );
}
