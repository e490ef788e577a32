import { Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { useAction } from "../../api/action";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Button, IconButton } from "../../ui/Button";
import { ConfirmButton } from "../../ui/Form";
import { Failure, Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Beat, type Schedule, State, stateOf } from "./schedule";
import { ScheduleForm } from "./ScheduleForm";
import { view } from "./view";

const t = words(
  {
    now: "Run now",
    pause: "Pause",
    resume: "Resume",
    edit: "Edit",
    remove: "Delete",
    sure: "Delete this schedule, and the record of its runs?",
    status: "Status",
    what: "Runs",
    when: "When",
    next: "Next",
    remaining: "Runs left",
    prompt: "Prompt",
    nextPrompt: "Next prompt",
    by: "Made by",
    runs: "Past runs",
    noRuns: "It has not run yet.",
    watch: "Open",
  },
  {
    now: "立即运行",
    pause: "暂停",
    resume: "恢复",
    edit: "编辑",
    remove: "删除",
    sure: "要删除此定时任务及其运行记录吗？",
    status: "状态",
    what: "执行对象",
    when: "时间",
    next: "下次",
    remaining: "剩余次数",
    prompt: "提示词",
    nextPrompt: "下次的提示词",
    by: "创建者",
    runs: "运行记录",
    noRuns: "还没有运行过。",
    watch: "打开",
  },
);

export function SchedulePanel({ id, whatOf }: { id: string; whatOf(schedule: Schedule): string }) {
  const [, navigate] = useLocation();
  const read = useRead(tb.schedule.get, { schedule: id });
  const [isEditing, setEditing] = useState(false);
  const act = useAction((action: "runNow" | "pause" | "resume"): Promise<unknown> =>
    tb.schedule[action]({ schedule: id }),
  );
  const close = () => navigate("/schedules");
  const actions = (
    <>
      <IconButton icon={Pencil} label={t.edit} needs="change" onClick={() => setEditing(true)} />
      <ConfirmButton
        icon={Trash2}
        label={t.remove}
        question={t.sure}
        onConfirm={() => tb.schedule.delete({ schedule: id }).then(close)}
      />
    </>
  );
  return (
    <Panel title={read.data?.name ?? view.title} actions={actions} onClose={close}>
      <Loaded read={read}>
        {(schedule) => {
          const toggle = schedule.status === "paused" ? "resume" : "pause";
          const target = schedule.agent ? path`/agents/${schedule.agent}` : path`/workflows/${schedule.workflow ?? ""}`;
          return (
            <>
              <div className="row">
                <Button
                  icon={Zap}
                  needs="change"
                  disabled={schedule.running || act.isPending}
                  onClick={() => act.mutate("runNow")}
                >
                  {t.now}
                </Button>
                {schedule.status !== "finished" && (
                  <Button
                    icon={toggle === "pause" ? Pause : Play}
                    needs="change"
                    disabled={act.isPending}
                    onClick={() => act.mutate(toggle)}
                  >
                    {t[toggle]}
                  </Button>
                )}
              </div>
              {schedule.pausedBecause && <Failure error={{ message: schedule.pausedBecause }} />}
              <Facts
                facts={[
                  [t.status, <State state={stateOf(schedule)} />],
                  [t.what, <Link href={target}>{whatOf(schedule)}</Link>],
                  [t.when, <Beat of={schedule} />],
                  [t.next, schedule.nextAt && <Time at={schedule.nextAt} exact />],
                  [t.remaining, schedule.remaining],
                  [t.prompt, schedule.prompt],
                  [t.nextPrompt, schedule.nextPrompt],
                  [t.by, <Who name={schedule.createdBy} />],
                ]}
              />
              <Runs schedule={schedule} />
              {isEditing && <ScheduleForm title={t.edit} before={schedule} onClose={() => setEditing(false)} />}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function Runs({ schedule: { id, workflow } }: { schedule: Schedule }) {
  const pages = usePages(tb.schedule.runs, { schedule: id, limit: 20 }, nextPage);
  return (
    <Section title={t.runs}>
      <Loaded read={pages}>
        {(listing) => {
          const runs = listing.pages.flatMap((page) => page.runs);
          return runs.length === 0 ? (
            <p className="muted">{t.noRuns}</p>
          ) : (
            <ul className="list">
              {runs.map(({ number, status, runId, reply, error, startedAt }) => (
                <li key={number} className="stack tight">
                  <div className="row muted">
                    <strong>#{number}</strong>
                    <State state={status} />
                    <span className="grow" />
                    {workflow && runId && <Link href={path`/workflows/${workflow}/runs/${runId}`}>{t.watch}</Link>}
                    <Time at={startedAt} />
                  </div>
                  {error && <Failure error={error} />}
                  {reply && <Markdown>{reply}</Markdown>}
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </Section>
  );
}
