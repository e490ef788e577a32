import type { Result, tb } from "../../api/tb";
import { words } from "../../language";

export type Entry = Result<typeof tb.memory.get>;
export type Hit = Result<typeof tb.memory.recall>["memories"][number];
export type State = Entry["state"];

export const KEY_PARTS = ["user", "agent", "session", "task"] as const;
export type KeyPart = (typeof KEY_PARTS)[number];

export const keyNames = words<Record<KeyPart, string>>(
  { user: "User", agent: "Agent", session: "Session", task: "Task" },
  { user: "用户", agent: "智能体", session: "会话", task: "任务" },
);

export const stateNames = words<Record<State, string>>(
  { active: "Active", archived: "Archived", invalidated: "Invalidated", superseded: "Superseded", expired: "Expired" },
  { active: "有效", archived: "已归档", invalidated: "已作废", superseded: "已被取代", expired: "已过期" },
);

/** Of what was typed. With no part, there is no key. */
export function keyOf(typed: Partial<Record<KeyPart, string>>) {
  const parts = KEY_PARTS.map((part) => [part, typed[part]?.trim()]).filter(([, value]) => value);
  return parts.length > 0 ? (Object.fromEntries(parts) as Partial<Record<KeyPart, string>>) : undefined;
}

export function tagsOf(typed = "") {
  const tags = typed
    .split(/[,，]/)
    .map((tag) => tag.trim())
    .filter(Boolean);
  return tags.length > 0 ? tags : undefined;
}
