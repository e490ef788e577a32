import { useState } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { useAgentNames, useWorkflowNames } from "../../api/names";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Checkbox, NumberField, SelectField, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import type { Schedule } from "./schedule";

const t = words(
  {
    name: "Name",
    what: "What runs",
    choose: "Choose an agent or a workflow…",
    agent: (name: string) => `Agent: ${name}`,
    workflow: (name: string) => `Workflow: ${name}`,
    prompt: "Prompt",
    promptHint: "The agent's message, or the workflow's input.",
    timing: "When",
    timings: { every: "At an interval", cron: "By a cron expression" },
    every: "Interval",
    everyHint: "Such as 90m, 1h 30m or 1d.",
    cron: "Cron expression",
    cronHint: "Minute, hour, day, month and weekday, such as 30 9 * * MON-FRI.",
    timeZone: "Time zone",
    more: "More settings",
    repeat: "Number of runs",
    forEver: "For ever",
    minutes: "Time limit of a run, in minutes",
    makesUp: "Make up for missed times with one run",
    selfLoop: "Let the agent set its next prompt",
    save: "Save",
  },
  {
    name: "名称",
    what: "执行对象",
    choose: "选择智能体或工作流…",
    agent: (name) => `智能体：${name}`,
    workflow: (name) => `工作流：${name}`,
    prompt: "提示词",
    promptHint: "发给智能体的消息，或工作流的输入。",
    timing: "时间",
    timings: { every: "固定间隔", cron: "cron 表达式" },
    every: "间隔",
    everyHint: "例如 90m、1h 30m 或 1d。",
    cron: "cron 表达式",
    cronHint: "分、时、日、月、星期，例如 30 9 * * MON-FRI。",
    timeZone: "时区",
    more: "更多设置",
    repeat: "运行次数",
    forEver: "不限",
    minutes: "单次运行时限（分钟）",
    makesUp: "错过的时间补运行一次",
    selfLoop: "允许智能体设定下次的提示词",
    save: "保存",
  },
);

const MINUTE_MS = 60_000;

function formOf(schedule?: Schedule) {
  const target = schedule?.agent ? `agent ${schedule.agent}` : schedule && `workflow ${schedule.workflow}`;
  return {
    name: schedule?.name ?? "",
    target: target ?? "",
    prompt: schedule?.prompt ?? "",
    timing: (schedule?.cron ? "cron" : "every") as keyof typeof t.timings,
    every: schedule?.every ?? "1h",
    cron: schedule?.cron ?? "0 9 * * MON-FRI",
    timeZone: schedule?.cron ? schedule.timeZone : Intl.DateTimeFormat().resolvedOptions().timeZone,
    repeat: schedule?.remaining ?? null,
    minutes: schedule ? schedule.timeoutMs / MINUTE_MS : null,
    makesUp: schedule?.missed !== "skip",
    selfLoop: schedule?.selfLoop ?? false,
  };
}

type Typed = ReturnType<typeof formOf>;

function settingsOf({
  name,
  target,
  prompt,
  timing,
  every,
  cron,
  timeZone,
  repeat,
  minutes,
  makesUp,
  selfLoop,
}: Typed) {
  const [kind, id] = target.split(" ");
  return {
    name,
    ...(kind === "agent" ? { agent: id, selfLoop } : { workflow: id, selfLoop: false }),
    prompt,
    ...(timing === "every" ? { every } : { cron, timeZone }),
    repeat: repeat ?? 0,
    timeoutMs: minutes === null ? null : Math.round(minutes * MINUTE_MS),
    missed: makesUp ? ("run-once" as const) : ("skip" as const),
  };
}

export function ScheduleForm({ title, before, onClose }: { title: string; before?: Schedule; onClose(): void }) {
  const [[first], [, navigate]] = [useState(() => formOf(before)), useLocation()];
  const [typed, setTyped] = useState(first);
  const field = <Name extends keyof Typed>(name: Name) => ({
    label: t[name === "target" ? "what" : (name as Exclude<keyof Typed, "target">)],
    value: typed[name],
    onChange: (value: Typed[Name]) => setTyped({ ...typed, [name]: value }),
  });
  const targets = [
    ...useAgentNames().options.map(([id, name]) => [`agent ${id}`, t.agent(name)] as const),
    ...useWorkflowNames().options.map(([id, name]) => [`workflow ${id}`, t.workflow(name)] as const),
  ];

  async function save() {
    if (!before) return navigate(path`/schedules/${(await tb.schedule.create(settingsOf(typed))).id}`);
    // Giving the same interval again would restart its count.
    const was: Record<string, unknown> = settingsOf(first);
    const changed = Object.entries(settingsOf(typed)).filter(([name, value]) => value !== was[name]);
    await tb.schedule.update({ ...Object.fromEntries(changed), schedule: before.id });
  }

  return (
    <FormDialog title={title} submit={t.save} onSubmit={save} onClose={onClose}>
      <TextField required {...field("name")} />
      <SelectField<string> required {...field("target")} options={[["", t.choose], ...targets]} />
      <TextArea rows={3} hint={t.promptHint} {...field("prompt")} />
      <SelectField
        {...field("timing")}
        options={[
          ["every", t.timings.every],
          ["cron", t.timings.cron],
        ]}
      />
      {typed.timing === "every" ? (
        <TextField required hint={t.everyHint} {...field("every")} />
      ) : (
        <>
          <TextField required hint={t.cronHint} {...field("cron")} />
          <TextField required {...field("timeZone")} />
        </>
      )}
      <details>
        <summary>{t.more}</summary>
        <div className="stack">
          <NumberField min={0} placeholder={t.forEver} {...field("repeat")} />
          <NumberField min={0} step="any" placeholder="10" {...field("minutes")} />
          <Checkbox {...field("makesUp")} />
          {typed.target.startsWith("agent") && <Checkbox {...field("selfLoop")} />}
        </div>
      </details>
    </FormDialog>
  );
}
