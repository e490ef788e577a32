import { FolderOpen, History, Network, Pencil, Play, Trash2, TriangleAlert, Undo2 } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useLocation } from "wouter";
import { useAction } from "../../api/action";
import { path } from "../../api/http";
import { useMay } from "../../api/me";
import { reads, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { TextArea, TextField } from "../../ui/Field";
import { FileDrop } from "../../ui/FileDrop";
import { ConfirmButton, FormDialog } from "../../ui/Form";
import { useParameter, useSettled } from "../../ui/hooks";
import { Loaded } from "../../ui/Loaded";
import { Page, Panel } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { WorkspaceFiles } from "../../ui/WorkspaceFiles";
import { Canvas } from "./Canvas";
import { addStep, arranged, type Kind, type Workflow } from "./drawing";
import { KINDS } from "./looks";
import { RunList } from "./RunList";
import { StepPanel } from "./StepPanel";
import { useDraft } from "./useDraft";

const t = words(
  {
    how: "A new step follows the selected one. Drag from a step's lower dot to another's upper dot to join them.",
    unsaved: "Not saved",
    outdated: "Someone has changed this workflow since you began. Saving replaces their version.",
    add: "Add a step",
    arrange: "Arrange",
    undo: "Undo (Ctrl+Z)",
    discard: "Discard",
    save: "Save",
    run: "Run",
    start: "Start",
    input: "Input",
    inputHint: "Left empty, the entry's own text is the task.",
    runs: "Runs",
    files: "Files",
    rename: "Rename",
    name: "Name",
    remove: "Delete",
    sure: "Delete this workflow? Its past runs and its files stay.",
    problems: "To mend before it can run",
  },
  {
    how: "新步骤会接在所选步骤之后。从一个步骤下方的圆点拖到另一个步骤上方的圆点即可连线。",
    unsaved: "未保存",
    outdated: "你开始编辑后，有人修改了此工作流。保存会覆盖对方的版本。",
    add: "添加步骤",
    arrange: "自动排列",
    undo: "撤销 (Ctrl+Z)",
    discard: "放弃修改",
    save: "保存",
    run: "运行",
    start: "开始",
    input: "输入",
    inputHint: "留空则以入口自身的文本作为任务。",
    runs: "运行记录",
    files: "文件",
    rename: "重命名",
    name: "名称",
    remove: "删除",
    sure: "要删除此工作流吗？过去的运行记录和文件会保留。",
    problems: "运行前需要修正",
  },
);

export default function Editor({ id }: { id: string }) {
  const read = useRead(tb.workflow.get, { workflow: id });
  return <Loaded read={read}>{(workflow) => <Open workflow={workflow} reread={read.refetch} />}</Loaded>;
}

function Open({ workflow, reread }: { workflow: Workflow; reread(): Promise<unknown> }) {
  const { id } = workflow;
  const [[, navigate], may] = [useLocation(), useMay("change")];
  const { drawing, isUnsaved, isOutdated, edit, undo, discard, wasSaved } = useDraft(workflow);
  const [[selected, setSelected], [panel, setPanel]] = [useParameter("step"), useParameter("panel")];
  const [[dialog, setDialog], [arrangings, setArrangings]] = [useState<"run" | "rename">(), useState(0)];
  const verdict = useRead(tb.workflow.validate, useSettled(drawing), { follows: ["agent"], keepsLast: true });
  const problems = verdict.error ? [{ node: null, message: verdict.error.message }] : (verdict.data?.problems ?? []);
  const step = drawing.nodes.find(({ id }) => id === selected);
  const workspace = { plugin: "workflow", id } as const;

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // A field undoes its own typing.
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, .code-editor, dialog");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !isTyping) undo();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  async function save() {
    if (!isUnsaved) return;
    const { updatedAt } = await tb.workflow.update({ workflow: id, ...drawing });
    await reread();
    wasSaved(drawing, updatedAt);
  }
  const saving = useAction(save);

  async function start(input: string) {
    await save();
    const { runId } = await tb.workflow.start({ workflow: id, input: input || null });
    navigate(path`/workflows/${id}/runs/${runId}`);
  }

  async function remove() {
    await tb.workflow.delete({ workflow: id });
    discard();
    navigate("/workflows");
    reads.removeQueries({ queryKey: ["workflow.get"] });
  }

  function show(step: string, panel = "") {
    setSelected(step);
    setPanel(panel);
  }

  function add(kind: Kind) {
    const added = addStep(drawing, kind, step);
    edit(() => added);
    show(added.nodes.at(-1)?.id ?? "");
  }

  const actions = (
    <>
      <IconButton icon={Pencil} label={t.rename} needs="change" onClick={() => setDialog("rename")} />
      <ConfirmButton icon={Trash2} label={t.remove} question={t.sure} onConfirm={remove} />
      <IconButton icon={FolderOpen} label={t.files} onClick={() => show("", "files")} />
      <Button icon={History} onClick={() => show("", "runs")}>
        {t.runs}
      </Button>
      {isUnsaved && <IconButton icon={Undo2} label={t.undo} onClick={undo} />}
      {isUnsaved && <Button onClick={discard}>{t.discard}</Button>}
      <Button needs="change" disabled={!isUnsaved} busy={saving.isPending} onClick={() => saving.mutate()}>
        {t.save}
      </Button>
      <Button kind="primary" icon={Play} needs="change" disabled={problems.length > 0} onClick={() => setDialog("run")}>
        {t.run}
      </Button>
    </>
  );
  const bar = may && (
    <div className="row workflow-palette" role="group" aria-label={t.add}>
      {Object.entries(KINDS).map(([kind, { name, icon }]) => (
        <Button key={kind} icon={icon} title={t.how} onClick={() => add(kind as Kind)}>
          {name}
        </Button>
      ))}
      <Button kind="quiet" icon={Network} onClick={() => (edit(arranged), setArrangings(arrangings + 1))}>
        {t.arrange}
      </Button>
    </div>
  );
  const side = step ? (
    <StepPanel key={step.id} step={step} drawing={drawing} onEdit={edit} onClose={() => show("")} />
  ) : (
    (panel === "runs" || panel === "files") && (
      <Panel title={t[panel]} onClose={() => show("")}>
        {panel === "runs" ? <RunList workflow={id} /> : <WorkspaceFiles workspace={workspace} />}
      </Panel>
    )
  );
  const about = isUnsaved ? (
    <Badge tone="warning">{t.unsaved}</Badge>
  ) : (
    may && <span className="truncate">{t.how}</span>
  );

  return (
    <FileDrop workspace={workspace}>
      <Page title={workflow.name} about={about} back="/workflows" actions={actions} bar={bar} panel={side} fills>
        {isOutdated && !saving.isPending && (
          <div className="notice" data-tone="warning" role="alert">
            <Prose>{t.outdated}</Prose>
          </div>
        )}
        <Canvas
          drawing={drawing}
          selected={selected}
          onSelect={show}
          onEdit={may ? edit : undefined}
          problems={problems}
          fitOn={`${drawing.nodes.length} ${arrangings}`}
        />
        {problems.length > 0 && (
          <section className="workflow-problems" aria-label={t.problems}>
            <small aria-hidden>
              {t.problems} ({problems.length})
            </small>
            {problems.map(({ node, message }, index) => (
              <button key={index} type="button" className="row" onClick={() => show(node ?? "")}>
                <TriangleAlert className="workflow-problem" aria-hidden />
                <Prose>{message}</Prose>
              </button>
            ))}
          </section>
        )}
      </Page>
      {dialog === "run" && <Start onStart={start} onClose={() => setDialog(undefined)} />}
      {dialog === "rename" && <Rename workflow={workflow} save={save} onClose={() => setDialog(undefined)} />}
    </FileDrop>
  );
}

function Start({ onStart, onClose }: { onStart(input: string): Promise<void>; onClose(): void }) {
  const [input, setInput] = useState("");
  return (
    <FormDialog title={t.run} submit={t.start} onSubmit={() => onStart(input)} onClose={onClose}>
      <TextArea label={t.input} hint={t.inputHint} value={input} onChange={setInput} />
    </FormDialog>
  );
}

function Rename({ workflow, save, onClose }: { workflow: Workflow; save(): Promise<void>; onClose(): void }) {
  const [name, setName] = useState(workflow.name);
  const rename = () => save().then(() => tb.workflow.update({ workflow: workflow.id, name }));
  return (
    <FormDialog title={t.rename} submit={t.save} onSubmit={rename} onClose={onClose}>
      <TextField label={t.name} value={name} onChange={setName} required />
    </FormDialog>
  );
}
