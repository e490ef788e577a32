import { Eye, Plus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { useMe } from "../../api/me";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { SearchBox } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Page, Tabs } from "../../ui/Page";
import { Conflicts } from "./Conflicts";
import { Kanban } from "./Kanban";
import { Scorecard } from "./Scorecard";
import { SessionPanel, Sessions } from "./Sessions";
import { TaskForm } from "./TaskForm";
import { TaskPanel } from "./TaskPanel";
import { LAPSES } from "./terms";
import { Timeline } from "./Timeline";
import "./board.css";

const t = words(
  {
    board: "Board",
    tasks: "Tasks",
    conflicts: "Conflicts",
    sessions: "Sessions",
    activity: "Activity",
    scorecard: "Scorecard",
    add: "New task",
    filter: "Filter by task, project or agent",
    readOnly: "Read-only",
    atWork: (count: number) => (count ? `${counted(count, "agent")} at work` : "No agent is at work"),
  },
  {
    board: "看板",
    tasks: "任务",
    conflicts: "冲突",
    sessions: "会话",
    activity: "动态",
    scorecard: "问责记分卡",
    add: "新建任务",
    filter: "按任务、项目或智能体筛选",
    readOnly: "只读",
    atWork: (count: number) => (count ? `${count} 个智能体正在工作` : "目前没有智能体在工作"),
  },
);

const OTHER_TABS = ["conflicts", "sessions", "activity", "scorecard"] as const;

export default function Board({ parts }: PageProps) {
  const tab = OTHER_TABS.find((name) => name === parts[0]);
  const [{ boardOnly }, [, navigate]] = [useMe(), useLocation()];
  const [[task, setTask], [session, setSession]] = [useParameter("task"), useParameter("session")];
  const [text, setText] = useParameter("q");
  const filter = useSettled(text.trim());
  const [isAdding, setAdding] = useState(false);
  const [conflicts, live] = [useRead(tb.board.conflicts, {}, LAPSES), useRead(tb.board.session.live, {}, LAPSES)];
  const counts: Record<string, number | undefined> = {
    conflicts:
      conflicts.data && conflicts.data.tasks.length + conflicts.data.claims.length + conflicts.data.files.length,
    sessions: live.data?.length,
  };
  const tabs = OTHER_TABS.map((name) => ({ href: `/board/${name}`, title: t[name], count: counts[name] }));
  const liveIds = new Set(live.data?.map(({ id }) => id));

  return (
    <Page
      title={t.board}
      about={live.data && t.atWork(new Set(live.data.map(({ agentName }) => agentName)).size)}
      actions={
        boardOnly ? (
          <Badge icon={Eye}>{t.readOnly}</Badge>
        ) : (
          <Button kind="primary" icon={Plus} needs="change" onClick={() => setAdding(true)}>
            {t.add}
          </Button>
        )
      }
      bar={
        <>
          <Tabs
            label={t.board}
            tabs={[{ href: "/board", title: t.tasks }, ...tabs]}
            current={tab ? `/board/${tab}` : "/board"}
          />
          {!tab && <SearchBox label={t.filter} value={text} onChange={setText} />}
        </>
      }
      fills={!tab}
      panel={
        (task && <TaskPanel key={task} number={task} onClose={() => setTask("")} />) ||
        (session && <SessionPanel id={session} isLive={liveIds.has(session)} onClose={() => setSession("")} />)
      }
    >
      {!tab && <Kanban filter={filter} selected={task} onSelect={setTask} />}
      {tab === "conflicts" && <Conflicts />}
      {tab === "sessions" && <Sessions liveIds={liveIds} selected={session} onSelect={setSession} />}
      {tab === "activity" && <Timeline />}
      {tab === "scorecard" && <Scorecard />}
      {isAdding && (
        <TaskForm onClose={() => setAdding(false)} onSaved={({ number }) => navigate(path`/board?task=${number}`)} />
      )}
    </Page>
  );
}
