import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import type { Tone } from "../../ui/tone";
import { type Report, useAgent } from "./reads";

const t = words(
  {
    queued: "Queued",
    running: "Working",
    waiting: "Waiting for others",
    asking: "Has a question",
    done: "Done",
    failed: "Failed",
    stopped: "Stopped",
    deleted: "A deleted agent",
  },
  {
    queued: "排队中",
    running: "工作中",
    waiting: "等待其他智能体",
    asking: "等待回答",
    done: "已完成",
    failed: "失败",
    stopped: "已停止",
    deleted: "已删除的智能体",
  },
);

const TONES: Record<Report["status"], Tone> = {
  queued: "neutral",
  running: "info",
  waiting: "info",
  asking: "warning",
  done: "success",
  failed: "danger",
  stopped: "neutral",
};

export const Status = ({ status }: { status: Report["status"] }) => <Badge tone={TONES[status]}>{t[status]}</Badge>;

export function AgentName({ id }: { id: string }) {
  const { data, error } = useAgent(id);
  return data ? <Who name={data.name} /> : error && <span className="muted">{t.deleted}</span>;
}
