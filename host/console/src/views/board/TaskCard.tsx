import { Flag, Swords } from "lucide-react";
import type { ComponentProps } from "react";
import { counted, words } from "../../language";
import { Avatar } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { toneOf } from "../../ui/tone";
import { type Card, RiskBadge, statusTones, type Task, titleOf } from "./terms";

const t = words(
  { conflict: "Conflict", progress: "Progress", active: "active", flags: (count: number) => counted(count, "flag") },
  { conflict: "冲突", progress: "进度", active: "工作中", flags: (count: number) => `${count} 项风险` },
);

const MOST_AGENTS = 3;

export function TaskCard({ card, ...button }: { card: Card } & ComponentProps<"button">) {
  const { task, assignees, activeAgents, risks } = card;
  const agents = [...new Set([...activeAgents, ...task.claims.map(({ agent }) => agent), ...assignees])];
  return (
    <button type="button" className="card board-card" {...button}>
      <span className="row">
        <small className="grow">#{task.number}</small>
        {task.project && <Badge tone={toneOf(task.project)}>{task.project}</Badge>}
      </span>
      <strong className="board-title">{titleOf(task)}</strong>
      <span className="row wrap">
        {task.riskLevel && <RiskBadge level={task.riskLevel} />}
        {task.open && task.claims.length > 1 && (
          <Badge tone="danger" icon={Swords}>
            {t.conflict}
          </Badge>
        )}
        {risks.length > 0 && (
          <Badge tone="warning" icon={Flag}>
            {t.flags(risks.length)}
          </Badge>
        )}
      </span>
      {task.progress > 0 && <Progress task={task} />}
      <span className="stack tight">
        {agents.slice(0, MOST_AGENTS).map((name) => (
          <Agent key={name} name={name} isActive={task.open && activeAgents.includes(name)} />
        ))}
        {agents.length > MOST_AGENTS && <small>+{agents.length - MOST_AGENTS}</small>}
      </span>
    </button>
  );
}

export function Progress({ task }: { task: Task }) {
  return (
    <span className="row">
      <progress
        className="board-meter"
        data-tone={statusTones[task.status]}
        aria-label={t.progress}
        max={100}
        value={task.progress}
      />
      <small>{task.progress}%</small>
    </span>
  );
}

export function Agent({ name, isActive }: { name: string; isActive: boolean }) {
  return (
    <span className="who board-agent">
      <Avatar name={name} />
      <bdi className="truncate">{name}</bdi>
      {isActive && <small className="board-active">{t.active}</small>}
    </span>
  );
}
