import type { Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";

export type Schedule = Result<typeof tb.schedule.get>;

const t = words(
  {
    every: (interval: string) => `Every ${interval}`,
    states: {
      active: "Active",
      paused: "Paused",
      finished: "Finished",
      running: "Running",
      done: "Done",
      failed: "Failed",
      missed: "Missed",
    },
  },
  {
    every: (interval) => `每 ${interval}`,
    states: {
      active: "已启用",
      paused: "已暂停",
      finished: "已结束",
      running: "运行中",
      done: "已完成",
      failed: "失败",
      missed: "已错过",
    },
  },
);

const TONES = {
  active: "success",
  paused: "warning",
  finished: "neutral",
  running: "info",
  done: "success",
  failed: "danger",
  missed: "warning",
} as const;

/** Of a schedule, or of one of its runs. */
export const State = ({ state }: { state: keyof typeof TONES }) => <Badge tone={TONES[state]}>{t.states[state]}</Badge>;

export const stateOf = ({ running, status }: Schedule) => (running ? "running" : status);

export function Beat({ of: { every, cron, timeZone } }: { of: Schedule }) {
  return every ? (
    t.every(every)
  ) : (
    <span>
      <code>{cron}</code> {timeZone}
    </span>
  );
}
