// What the board's pages share.

import { TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { path } from "../../api/http";
import type { ReadOptions } from "../../api/reads";
import type { Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import type { Tone } from "../../ui/tone";

export type Card = Result<typeof tb.board.task.get>;
export type Task = Card["task"];
export type Status = Task["status"];
export type Level = NonNullable<Task["riskLevel"]>;

/** Sessions go quiet and claims expire without a ledger entry. */
export const LAPSES: ReadOptions = { everyMs: 30_000 };

export const STATUSES: Status[] = ["open", "claimed", "in-progress", "blocked", "done"];

export const statusNames = words<Record<Status, string>>(
  { open: "Open", claimed: "Claimed", "in-progress": "In progress", blocked: "Blocked", done: "Done" },
  { open: "待认领", claimed: "已认领", "in-progress": "进行中", blocked: "受阻", done: "已完成" },
);

export const statusTones: Record<Status, Tone> = {
  open: "neutral",
  claimed: "violet",
  "in-progress": "info",
  blocked: "danger",
  done: "success",
};

export const riskNames = words<Record<Level, string>>(
  { low: "Low risk", medium: "Medium risk", high: "High risk" },
  { low: "低风险", medium: "中风险", high: "高风险" },
);

const riskTones: Record<Level, Tone> = { low: "neutral", medium: "warning", high: "danger" };

export const titleOf = (task: Task) => task.title ?? task.key;

export function RiskBadge({ level }: { level: Level }) {
  return (
    <Badge tone={riskTones[level]} icon={level === "high" ? TriangleAlert : undefined}>
      {riskNames[level]}
    </Badge>
  );
}

export function TaskLink({ task }: { task: Task }) {
  return (
    <Link href={path`/board?task=${task.number}`}>
      #{task.number} {titleOf(task)}
    </Link>
  );
}
