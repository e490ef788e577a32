// How each type and kind of thought is named and drawn.

import {
  Brain,
  Camera,
  CircleDot,
  CircleHelp,
  Flag,
  Lightbulb,
  ListChecks,
  type LucideIcon,
  Merge,
  ReceiptText,
  Scale,
  Split,
  Zap,
} from "lucide-react";
import { words } from "../../language";
import type { Tone } from "../../ui/tone";
import type { Kind, Session, ThoughtType } from "./model";

interface Look {
  name: string;
  icon: LucideIcon;
  tone: Tone;
  shape: "round" | "pill" | "cut" | "square" | "leaf" | "solid";
}

export const LOOKS: Record<ThoughtType, Look> = {
  reasoning: { name: words("Reasoning", "推理"), icon: CircleDot, tone: "neutral", shape: "round" },
  question: { name: words("Question", "问题"), icon: CircleHelp, tone: "info", shape: "pill" },
  finding: { name: words("Finding", "发现"), icon: Lightbulb, tone: "teal", shape: "leaf" },
  synthesis: { name: words("Synthesis", "综合"), icon: Merge, tone: "violet", shape: "leaf" },
  decision_frame: { name: words("Decision", "决策"), icon: Split, tone: "accent", shape: "cut" },
  assumption_update: { name: words("Assumption", "假设"), icon: Scale, tone: "pink", shape: "cut" },
  belief_snapshot: { name: words("Beliefs", "认知"), icon: Brain, tone: "violet", shape: "pill" },
  context_snapshot: { name: words("Context", "上下文"), icon: Camera, tone: "neutral", shape: "pill" },
  action_report: { name: words("Action", "行动"), icon: Zap, tone: "warning", shape: "square" },
  action_receipt: { name: words("Receipt", "回执"), icon: ReceiptText, tone: "teal", shape: "square" },
  progress: { name: words("Progress", "进展"), icon: ListChecks, tone: "info", shape: "square" },
  conclusion: { name: words("Conclusion", "结论"), icon: Flag, tone: "success", shape: "solid" },
};

/** The kinds that point at another thought: what they do to it, and what is then said of it. */
export const LINKS: Partial<Record<Kind, { does: string; done: string; tone: Tone }>> = {
  revision: { does: words("Revises", "修订"), done: words("Revised by", "修订见"), tone: "warning" },
  critique: { does: words("Critiques", "批评"), done: words("Critiqued by", "批评见"), tone: "danger" },
  backward: { does: words("Leads to", "导向"), done: words("Reached from", "来自"), tone: "info" },
};

export const STATUSES: Record<Session["status"], { name: string; tone: Tone }> = {
  active: { name: words("Active", "进行中"), tone: "success" },
  completed: { name: words("Completed", "已完成"), tone: "accent" },
  archived: { name: words("Archived", "已归档"), tone: "neutral" },
};

export const titleOf = (session: Session) => session.title || words("Untitled session", "未命名会话");
