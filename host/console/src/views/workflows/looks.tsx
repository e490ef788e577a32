// The name, colour and sign of each kind of step, and of each state of a step or a run.

import { Bot, Code2, Flag, LogIn, type LucideIcon, Split, StickyNote, UserCheck, Users } from "lucide-react";
import type { Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import type { Tone } from "../../ui/tone";
import type { Branch, Kind } from "./drawing";

export type Archive = Result<typeof tb.workflow.run.get>;
export type Progress = Archive["nodes"][number];
type Status = Progress["status"] | Archive["run"]["status"];

export const KINDS: Record<Kind, { name: string; icon: LucideIcon; tone: Tone }> = {
  agent: { name: words("Agent", "智能体"), icon: Bot, tone: "accent" },
  meeting: { name: words("Meeting", "会议"), icon: Users, tone: "violet" },
  script: { name: words("Script", "脚本"), icon: Code2, tone: "teal" },
  condition: { name: words("Condition", "条件"), icon: Split, tone: "info" },
  gate: { name: words("Human gate", "人工关卡"), icon: UserCheck, tone: "pink" },
  note: { name: words("Note", "备注"), icon: StickyNote, tone: "warning" },
  entry: { name: words("Entry", "入口"), icon: LogIn, tone: "neutral" },
  output: { name: words("Output", "输出"), icon: Flag, tone: "neutral" },
};

export const BRANCH_NAMES = words<Record<Branch, string>>(
  { true: "if true", false: "if false", approved: "if approved", rejected: "if rejected" },
  { true: "为真时", false: "为假时", approved: "批准时", rejected: "驳回时" },
);

export const STATUSES: Record<Status, { name: string; tone: Tone }> = {
  pending: { name: words("Pending", "未开始"), tone: "neutral" },
  running: { name: words("Running", "运行中"), tone: "info" },
  retrying: { name: words("Retrying", "重试中"), tone: "warning" },
  waiting: { name: words("Needs you", "等待决定"), tone: "warning" },
  done: { name: words("Done", "已完成"), tone: "success" },
  skipped: { name: words("Skipped", "已跳过"), tone: "neutral" },
  rejected: { name: words("Rejected", "已驳回"), tone: "danger" },
  failed: { name: words("Failed", "失败"), tone: "danger" },
  stopped: { name: words("Stopped", "已停止"), tone: "neutral" },
};

export const StatusBadge = ({ status }: { status: Status }) => (
  <Badge tone={STATUSES[status].tone}>{STATUSES[status].name}</Badge>
);
