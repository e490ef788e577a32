import { Trash2, X } from "lucide-react";
import { lazy, Suspense } from "react";
import { useMay } from "../../api/me";
import { useAgentNames } from "../../api/names";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { IconButton } from "../../ui/Button";
import { NumberField, Select, SelectField, TextArea, TextField } from "../../ui/Field";
import { Spinner } from "../../ui/Loaded";
import { Panel, Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import {
  type Arrow,
  arrowId,
  BRANCHES,
  changeStep,
  connect,
  type Drawing,
  hasInput,
  type Kind,
  nameOfStep,
  removeArrow,
  removeStep,
  type Step,
} from "./drawing";
import { BRANCH_NAMES, KINDS } from "./looks";

const CodeEditor = lazy(async () => ({ default: (await import("../../ui/CodeEditor")).CodeEditor }));

const t = words(
  {
    label: "Label",
    texts: {
      entry: "Task, when a run has no input",
      agent: "Duty",
      meeting: "Agenda",
      gate: "Question",
      note: "Text",
    } as Partial<Record<Kind, string>>,
    codes: {
      script: "It has `tb` and `input`, and hands on what it returns.",
      condition: "It has `input`, can only read, and returns true or false.",
    } as Partial<Record<Kind, string>>,
    code: "Code",
    agent: "Agent",
    choose: "Choose…",
    chair: "Chair",
    speakers: "Speakers, in order",
    addSpeaker: "Add a speaker…",
    rounds: "Rounds",
    retries: "Retries after a failure",
    leadsTo: "Leads to",
    addArrow: "Connect to…",
    when: (name: string) => `When it leads to ${name}`,
    remove: (name: string) => `Remove ${name}`,
    removeStep: "Delete this step",
  },
  {
    label: "名称",
    texts: { entry: "任务（运行没有输入时）", agent: "职责", meeting: "议程", gate: "问题", note: "内容" },
    codes: {
      script: "可使用 `tb` 和 `input`，返回值会传给下一步。",
      condition: "可使用 `input`，只能读取，返回 true 或 false。",
    },
    code: "代码",
    agent: "智能体",
    choose: "请选择…",
    chair: "主席",
    speakers: "发言者（按顺序）",
    addSpeaker: "添加发言者…",
    rounds: "轮数",
    retries: "失败后重试次数",
    leadsTo: "通向",
    addArrow: "连接到…",
    when: (name) => `何时通向 ${name}`,
    remove: (name) => `移除 ${name}`,
    removeStep: "删除此步骤",
  },
);

interface Props {
  step: Step;
  drawing: Drawing;
  onEdit(edit: (drawing: Drawing) => Drawing): void;
}

export function StepPanel({ onClose, ...props }: Props & { onClose(): void }) {
  const { step, onEdit } = props;
  const [may, agents] = [useMay("change"), useAgentNames()];
  const change = (change: Partial<Step>) => onEdit((drawing) => changeStep(drawing, step.id, change));
  const [textLabel, codeHint] = [t.texts[step.kind], t.codes[step.kind]];
  const choice = (field: "agent" | "chair") => (
    <SelectField
      label={t[field]}
      value={agents.idOf(step[field] ?? "")}
      onChange={(id) => change({ [field]: id || null })}
      options={[["", t.choose], ...agents.options]}
    />
  );
  const remove = () => (onEdit((drawing) => removeStep(drawing, step.id)), onClose());
  return (
    <Panel
      title={KINDS[step.kind].name}
      actions={<IconButton icon={Trash2} label={t.removeStep} needs="change" onClick={remove} />}
      onClose={onClose}
    >
      <fieldset className="stack" disabled={!may}>
        <TextField
          label={t.label}
          placeholder={step.id}
          value={step.label ?? ""}
          onChange={(label) => change({ label: label || null })}
        />
        {step.kind === "agent" && choice("agent")}
        {textLabel && (
          <TextArea label={textLabel} value={step.text ?? ""} onChange={(text) => change({ text: text || null })} />
        )}
        {step.kind === "meeting" && (
          <>
            <Speakers speakers={step.participants ?? []} onChange={(participants) => change({ participants })} />
            {choice("chair")}
            <NumberField
              label={t.rounds}
              min={1}
              placeholder="1"
              value={step.rounds}
              onChange={(rounds) => change({ rounds })}
            />
          </>
        )}
        {codeHint && (
          <Section title={t.code}>
            <Suspense fallback={<Spinner />}>
              <CodeEditor
                label={t.code}
                value={step.code ?? ""}
                onChange={may ? (code) => change({ code }) : undefined}
              />
            </Suspense>
            <div className="muted">
              <Prose>{codeHint}</Prose>
            </div>
          </Section>
        )}
        {["agent", "meeting", "script", "condition"].includes(step.kind) && (
          <NumberField
            label={t.retries}
            min={0}
            placeholder="0"
            value={step.retries}
            onChange={(retries) => change({ retries })}
          />
        )}
        {step.kind !== "output" && <Arrows {...props} />}
      </fieldset>
    </Panel>
  );
}

function Speakers({ speakers, onChange }: { speakers: string[]; onChange(speakers: string[]): void }) {
  const { options, nameOf, idOf } = useAgentNames();
  const others = options.filter(([id]) => !speakers.map(idOf).includes(id));
  return (
    <Section title={t.speakers}>
      {speakers.map((speaker, index) => (
        <div key={index} className="row">
          <span className="grow">
            <Who name={nameOf(speaker)} />
          </span>
          <IconButton
            icon={X}
            label={t.remove(nameOf(speaker))}
            onClick={() => onChange(speakers.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Select<string>
        label={t.addSpeaker}
        value=""
        onChange={(id) => onChange([...speakers, id])}
        options={[["", t.addSpeaker], ...others]}
      />
    </Section>
  );
}

/** What dragging does, for the keyboard. */
function Arrows({ step, drawing, onEdit }: Props) {
  const leaving = drawing.edges.filter(({ from }) => from === step.id);
  const others = drawing.nodes.filter(
    ({ id, kind }) => id !== step.id && hasInput(kind) && leaving.every(({ to }) => to !== id),
  );
  const branches = BRANCHES[step.kind];
  const setWhen = (changed: Arrow, when: Arrow["when"]) =>
    onEdit(({ nodes, edges }) => ({
      nodes,
      edges: edges.map((arrow) => (arrow === changed ? { ...arrow, when } : arrow)),
    }));
  return (
    <Section title={t.leadsTo}>
      {leaving.map((arrow, index) => {
        const name = drawing.nodes.find(({ id }) => id === arrow.to)?.label || arrow.to;
        return (
          <div key={index} className="row">
            <span className="grow truncate">{name}</span>
            {branches && (
              <Select
                label={t.when(name)}
                value={arrow.when ?? "approved"}
                onChange={(when) => setWhen(arrow, when)}
                options={branches.map((branch) => [branch, BRANCH_NAMES[branch]])}
              />
            )}
            <IconButton
              icon={X}
              label={t.remove(name)}
              onClick={() => onEdit((drawing) => removeArrow(drawing, arrowId(arrow)))}
            />
          </div>
        );
      })}
      <Select<string>
        label={t.addArrow}
        value=""
        onChange={(to) => onEdit((drawing) => connect(drawing, step.id, to))}
        options={[["", t.addArrow], ...others.map((other) => [other.id, nameOfStep(other)] as const)]}
      />
    </Section>
  );
}
