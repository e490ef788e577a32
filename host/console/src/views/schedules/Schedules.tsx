import { Bot, Plus, Workflow } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { useAgentNames, useWorkflowNames } from "../../api/names";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Beat, type Schedule, State, stateOf } from "./schedule";
import { ScheduleForm } from "./ScheduleForm";
import { SchedulePanel } from "./SchedulePanel";
import { view } from "./view";

const t = words(
  {
    about: "Agents and workflows that run at set times, while a server does",
    add: "New schedule",
    none: "Nothing is scheduled",
    how: "Have an agent or a workflow run at an interval, or by a cron expression.",
    next: "Next:",
  },
  {
    about: "服务器运行期间，按时执行的智能体和工作流",
    add: "新建定时任务",
    none: "还没有定时任务",
    how: "让智能体或工作流按固定间隔或 cron 表达式运行。",
    next: "下次：",
  },
);

export default function Schedules({ parts: [selected] }: PageProps) {
  const pages = usePages(tb.schedule.list, {}, nextPage);
  const [isAdding, setAdding] = useState(false);
  const [agents, workflows] = [useAgentNames(), useWorkflowNames()];
  const whatOf = ({ agent, workflow }: Schedule) => (agent ? agents.nameOf(agent) : workflows.nameOf(workflow ?? ""));
  const add = (
    <Button kind="primary" icon={Plus} needs="change" onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  return (
    <Page
      title={view.title}
      about={t.about}
      actions={add}
      panel={selected && <SchedulePanel key={selected} id={selected} whatOf={whatOf} />}
    >
      <Loaded read={pages}>
        {(listing) => {
          const schedules = listing.pages.flatMap((page) => page.schedules);
          return schedules.length === 0 ? (
            <Empty icon={view.icon} title={t.none}>
              {t.how}
            </Empty>
          ) : (
            <div className="list">
              {schedules.map((schedule) => (
                <Link
                  key={schedule.id}
                  href={path`/schedules/${schedule.id}`}
                  className="stack tight"
                  aria-current={schedule.id === selected}
                >
                  <div className="row">
                    <strong className="grow truncate">{schedule.name}</strong>
                    <State state={stateOf(schedule)} />
                  </div>
                  <div className="row wrap muted">
                    {schedule.agent ? <Bot aria-hidden /> : <Workflow aria-hidden />}
                    <span className="truncate">{whatOf(schedule)}</span> · <Beat of={schedule} />
                    <span className="grow" />
                    {schedule.nextAt && (
                      <span>
                        {t.next} <Time at={schedule.nextAt} />
                      </span>
                    )}
                  </div>
                </Link>
              ))}
            </div>
          );
        }}
      </Loaded>
      <More pages={pages} />
      {isAdding && <ScheduleForm title={t.add} onClose={() => setAdding(false)} />}
    </Page>
  );
}
