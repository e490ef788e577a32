import { GitBranch, Radio } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Timeline } from "./Timeline";

const t = words(
  {
    empty: "No sessions yet",
    howTo: "A session is one stretch of an agent's work. It signs what the agent did.",
    live: "Live",
    quiet: "Quiet",
    stopped: "Stopped",
    session: "Session",
    state: "State",
    agent: "Agent",
    label: "For",
    runsAs: "Runs as",
    branch: "Branch",
    repository: "Repository",
    machine: "Machine",
    identity: "Identity",
    started: "Started",
    heard: "Last heard",
    activity: "Activity",
  },
  {
    empty: "还没有会话",
    howTo: "会话是智能体的一段工作，并会为这段工作签名。",
    live: "在线",
    quiet: "空闲",
    stopped: "已结束",
    session: "会话",
    state: "状态",
    agent: "智能体",
    label: "用途",
    runsAs: "运行环境",
    branch: "分支",
    repository: "仓库",
    machine: "机器",
    identity: "身份",
    started: "开始时间",
    heard: "最近心跳",
    activity: "动态",
  },
);

const runsAs = ({ cli, provider, model }: Record<"cli" | "provider" | "model", string | null>) =>
  [cli, provider, model].filter(Boolean).join(" · ");

function State({ isOpen, isLive }: { isOpen: boolean; isLive: boolean }) {
  if (!isOpen) return <Badge>{t.stopped}</Badge>;
  return isLive ? (
    <Badge tone="success" icon={Radio}>
      {t.live}
    </Badge>
  ) : (
    <Badge tone="warning">{t.quiet}</Badge>
  );
}

interface Props {
  liveIds: Set<string>;
  selected: string;
  onSelect(id: string): void;
}

export function Sessions({ liveIds, selected, onSelect }: Props) {
  const read = usePages(tb.board.session.list, { limit: 48 }, nextPage);
  return (
    <Loaded read={read}>
      {({ pages }) =>
        pages[0]?.sessions.length ? (
          <>
            <div className="grid">
              {pages
                .flatMap((page) => page.sessions)
                .map((session) => (
                  <button
                    key={session.id}
                    type="button"
                    className="card"
                    aria-current={session.id === selected}
                    onClick={() => onSelect(session.id)}
                  >
                    <span className="row">
                      <strong className="grow">
                        <Who name={session.agentName} />
                      </strong>
                      <State isOpen={session.open} isLive={liveIds.has(session.id)} />
                    </span>
                    <span className="clamp">{session.label}</span>
                    <small className="clamp">{runsAs(session)}</small>
                    <small className="row">
                      <Time at={session.startedAt} />
                      {session.gitBranch && <Badge icon={GitBranch}>{session.gitBranch}</Badge>}
                    </small>
                  </button>
                ))}
            </div>
            <More pages={read} />
          </>
        ) : (
          <Empty icon={Radio} title={t.empty} command="witmoot board session start">
            {t.howTo}
          </Empty>
        )
      }
    </Loaded>
  );
}

export function SessionPanel({ id, isLive, onClose }: { id: string; isLive: boolean; onClose(): void }) {
  const read = useRead(tb.board.session.get, { id });
  return (
    <Panel title={t.session} onClose={onClose}>
      <Loaded read={read}>
        {(session) => (
          <>
            <Facts
              facts={[
                [t.agent, <Who name={session.agentName} />],
                [t.state, <State isOpen={session.open} isLive={isLive} />],
                [t.label, session.label],
                [t.runsAs, runsAs(session)],
                [t.branch, session.gitBranch],
                [t.repository, session.repository],
                [t.machine, session.machine],
                [t.identity, session.identity],
                [t.started, <Time at={session.startedAt} exact />],
                [t.heard, session.open && session.lastHeartbeat && <Time at={session.lastHeartbeat} />],
                [t.stopped, session.finishedAt && <Time at={session.finishedAt} exact />],
              ]}
            />
            <Section title={t.activity}>
              <Timeline session={id} />
            </Section>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
