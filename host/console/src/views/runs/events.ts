// How each kind of event is named and summed up.

import {
  ArrowRightLeft,
  BookOpen,
  CircleAlert,
  CircleCheck,
  Clock,
  CornerDownLeft,
  Hourglass,
  Layers,
  type LucideIcon,
  OctagonX,
  Scissors,
  Terminal,
} from "lucide-react";
import { formatNumber, words } from "../../language";
import type { Tone } from "../../ui/tone";
import type { RunEvent } from "./recording";

const t = words(
  {
    batch: "Batch",
    finished: "Finished",
    ofStep: (step: number) => `The call of step ${step}`,
    idle: "Waited",
    nothing: "No call finished",
    catalog: "Catalog",
    wall: "Clock",
    monotonic: "Timer",
    times: (count: string) => `, read ${count} times`,
    log: "Log",
    result: "Result",
    error: "Error",
    stopped: "Stopped",
    cut: "Size limit",
    goesOn: "The recording ends here, and the run went on",
  },
  {
    batch: "批量调用",
    finished: "调用完成",
    ofStep: (step: number) => `第 ${step} 步的调用`,
    idle: "等待",
    nothing: "期间没有调用完成",
    catalog: "目录",
    wall: "时钟",
    monotonic: "计时器",
    times: (count: string) => `，读取了 ${count} 次`,
    log: "日志",
    result: "结果",
    error: "错误",
    stopped: "被中止",
    cut: "大小上限",
    goesOn: "记录到此为止，运行仍在继续",
  },
);

interface Look {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  /** All that the script said or read, on one line. */
  text: string;
}

export function look(event: RunEvent): Look {
  switch (event.type) {
    case "call":
      return {
        icon: ArrowRightLeft,
        tone: event.outcome?.failure ? "danger" : "accent",
        title: event.operation,
        text: event.arguments,
      };
    case "batch": {
      const text = event.calls.map((call) => call.operation).join(", ");
      return { icon: Layers, tone: event.outcome?.failure ? "danger" : "accent", title: t.batch, text };
    }
    case "finished":
      return { icon: CornerDownLeft, tone: "accent", title: t.finished, text: t.ofStep(event.step) };
    case "idle":
      return { icon: Hourglass, tone: "neutral", title: t.idle, text: t.nothing };
    case "catalog":
      return { icon: BookOpen, tone: "violet", title: t.catalog, text: event.question };
    case "clock": {
      const ms = event.micros / 1000;
      const reading = event.clock === "wall" ? (new Date(ms).toJSON() ?? "") : `${formatNumber(ms)} ms`;
      const text = reading + (event.times > 1 ? t.times(formatNumber(event.times)) : "");
      return { icon: Clock, tone: "teal", title: t[event.clock], text };
    }
    case "log": {
      const tone = event.level === "error" ? "danger" : event.level === "warn" ? "warning" : "neutral";
      return {
        icon: Terminal,
        tone,
        title: event.level === "info" ? t.log : `${t.log} (${event.level})`,
        text: event.text,
      };
    }
    case "result":
      return { icon: CircleCheck, tone: "success", title: t.result, text: event.json };
    case "error":
      return { icon: CircleAlert, tone: "danger", title: t.error, text: event.message };
    case "stopped":
      return { icon: OctagonX, tone: "danger", title: t.stopped, text: event.message };
    case "cut":
      return { icon: Scissors, tone: "warning", title: t.cut, text: t.goesOn };
  }
}

/** A compiled script may send what is not JSON. */
export function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json;
  }
}

/** What the script did, without what it was answered. */
export function deed(event: RunEvent): string {
  if (event.type === "call") return indented(event.arguments);
  if (event.type === "batch")
    return event.calls.map((call) => `${call.operation} ${indented(call.arguments)}`).join("\n");
  return event.type === "result" ? indented(event.json) : look(event).text;
}
