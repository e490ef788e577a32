import { Pencil, Swords, UserPlus } from "lucide-react";
import { useState } from "react";
import { useAction } from "../../api/action";
import { useMay } from "../../api/me";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { Select, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Risks } from "./Risks";
import { Agent, Progress } from "./TaskCard";
import { TaskForm } from "./TaskForm";
import { type Card, LAPSES, RiskBadge, type Status, STATUSES, statusNames, statusTones, titleOf } from "./terms";

const t = words(
  {
    task: "Task",
    edit: "Edit the task",
    assign: "Assign",
    agent: "Agent",
    assignHint: "It gets a message in its inbox. This does not start it.",
    contested: "More than one agent has claimed this task.",
    status: "Status",
    progress: "Progress",
    key: "Key",
    project: "Project",
    risk: "Risk",
    impact: "Touches",
    claims: "Claimed by",
    assignees: "Assigned to",
    createdBy: "Added by",
    updated: "Updated",
    risks: "Open risks",
    files: "Changed files",
    decisions: "Decisions",
  },
  {
    task: "任务",
    edit: "编辑任务",
    assign: "指派",
    agent: "智能体",
    assignHint: "它的收件箱会收到一条消息，但不会因此启动。",
    contested: "有多个智能体认领了这个任务。",
    status: "状态",
    progress: "进度",
    key: "标识",
    project: "项目",
    risk: "风险",
    impact: "影响范围",
    claims: "认领者",
    assignees: "指派给",
    createdBy: "创建者",
    updated: "更新时间",
    risks: "未解决的风险",
    files: "改动的文件",
    decisions: "决策",
  },
);

export function TaskPanel({ number, onClose }: { number: string; onClose(): void }) {
  const ref = `#${number}`;
  const [read, mayChange] = [useRead(tb.board.task.get, { ref }, LAPSES), useMay("change")];
  const [dialog, setDialog] = useState<"edit" | "assign">();
  const [to, setTo] = useState("");
  const close = () => setDialog(undefined);
  return (
    <Panel
      title={`${t.task} ${ref}`}
      onClose={onClose}
      actions={
        mayChange &&
        read.data && (
          <>
            <IconButton icon={UserPlus} label={t.assign} onClick={() => setDialog("assign")} />
            <IconButton icon={Pencil} label={t.edit} onClick={() => setDialog("edit")} />
          </>
        )
      }
    >
      <Loaded read={read}>{(card) => <Details card={card} />}</Loaded>
      {dialog === "edit" && <TaskForm task={read.data?.task} onClose={close} />}
      {dialog === "assign" && (
        <FormDialog
          title={t.assign}
          submit={t.assign}
          onSubmit={() => tb.board.task.assign({ ref, to })}
          onClose={close}
        >
          <TextField label={t.agent} hint={t.assignHint} value={to} onChange={setTo} required />
        </FormDialog>
      )}
    </Panel>
  );
}

function Details({ card: { task, assignees, activeAgents, impactFiles, risks } }: { card: Card }) {
  const [ref, mayChange] = [`#${task.number}`, useMay("change")];
  const moving = useAction((status: Status) => tb.board.task.setStatus({ ref, status }));
  const decisions = usePages(tb.board.decision.list, { task: ref, limit: 20 }, nextPage);
  const decided = decisions.data?.pages.flatMap((page) => page.decisions) ?? [];
  const agents = (names: string[]) =>
    names.length > 0 && (
      <div className="stack tight">
        {names.map((name) => (
          <Agent key={name} name={name} isActive={task.open && activeAgents.includes(name)} />
        ))}
      </div>
    );
  const status = mayChange ? (
    <Select
      label={t.status}
      value={task.status}
      options={STATUSES.map((status) => [status, statusNames[status]])}
      onChange={moving.mutate}
    />
  ) : (
    <Badge tone={statusTones[task.status]}>{statusNames[task.status]}</Badge>
  );
  return (
    <>
      <h3 className="board-heading">{titleOf(task)}</h3>
      {task.open && task.claims.length > 1 && (
        <div className="notice" data-tone="danger">
          <Swords aria-hidden />
          {t.contested}
        </div>
      )}
      {task.description && <Markdown>{task.description}</Markdown>}
      <Facts
        facts={[
          [t.status, status],
          [t.progress, <Progress task={task} />],
          [t.key, <code>{task.key}</code>],
          [t.project, task.project],
          [t.risk, task.riskLevel && <RiskBadge level={task.riskLevel} />],
          [t.impact, task.impact],
          [t.claims, agents(task.claims.map(({ agent }) => agent))],
          [t.assignees, agents(assignees)],
          [t.createdBy, task.createdBy && <Who name={task.createdBy} />],
          [t.updated, <Time at={task.updatedAt} />],
        ]}
      />
      {risks.length > 0 && (
        <Section title={t.risks}>
          <Risks risks={risks} />
        </Section>
      )}
      {impactFiles.length > 0 && (
        <Section title={t.files}>
          <ul className="list">
            {impactFiles.map((file) => (
              <li key={file} className="mono">
                {file}
              </li>
            ))}
          </ul>
        </Section>
      )}
      {decided.length > 0 && (
        <Section title={t.decisions}>
          <ul className="list">
            {decided.map(({ id, title, rationale }) => (
              <li key={id} className="stack tight">
                <strong>{title}</strong>
                {rationale && <Markdown>{rationale}</Markdown>}
              </li>
            ))}
          </ul>
          <More pages={decisions} />
        </Section>
      )}
    </>
  );
}
