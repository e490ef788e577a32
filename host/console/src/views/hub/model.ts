import type { Result, tb } from "../../api/tb";
import { words } from "../../language";
import type { Tone } from "../../ui/tone";

export type Workspace = Result<typeof tb.hub.workspace.get>;
export type Problem = Result<typeof tb.hub.problem.get>;
export type Proposal = Result<typeof tb.hub.proposal.get>;
export type Marker = Result<typeof tb.hub.consensus.get>;
export type Message = Result<typeof tb.hub.channel.read>["messages"][number];
type Verdict = Proposal["verdicts"][number]["status"];

export interface Label {
  name: string;
  tone: Tone;
}

export const STATES: Record<Problem["status"], Label> = {
  open: { name: words("Open", "待处理"), tone: "info" },
  in_progress: { name: words("In progress", "进行中"), tone: "warning" },
  resolved: { name: words("Resolved", "已解决"), tone: "success" },
  closed: { name: words("Closed", "已关闭"), tone: "neutral" },
};

export const PRIORITIES: Record<Problem["priority"], Label> = {
  low: { name: words("Low", "低"), tone: "neutral" },
  medium: { name: words("Medium", "中"), tone: "neutral" },
  high: { name: words("High", "高"), tone: "warning" },
  critical: { name: words("Critical", "紧急"), tone: "danger" },
};

export const STAGES: Record<Proposal["status"], Label> = {
  open: { name: words("Awaits review", "待评审"), tone: "info" },
  reviewing: { name: words("In review", "评审中"), tone: "warning" },
  merged: { name: words("Merged", "已合并"), tone: "violet" },
  closed: { name: words("Closed", "已关闭"), tone: "neutral" },
};

export const VERDICTS: Record<Verdict, Label> = {
  approved: { name: words("Approved", "批准"), tone: "success" },
  approved_with_suggestions: { name: words("Approved, with suggestions", "批准并附建议"), tone: "success" },
  changes_requested: { name: words("Changes requested", "要求修改"), tone: "warning" },
  rejected: { name: words("Rejected", "否决"), tone: "danger" },
  commented: { name: words("Commented", "评论"), tone: "neutral" },
};
