import { BookMarked, Bot } from "lucide-react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Avatar } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { AgentForm } from "./AgentForm";
import { AgentPage } from "./AgentPage";
import { Frame, NewButton } from "./Frame";
import { Providers } from "./Providers";
import { type Agent, changing } from "./reads";
import { Skills } from "./Skills";
import { AgentName, Status } from "./Status";

const t = words(
  {
    fresh: "New agent",
    none: "No agents yet",
    recent: "Latest conversations",
    settings: { meeting: "Meeting", studio: "Studio", schedule: "Schedule" },
    how: "An agent has a model, a prompt, rights and a workspace. Add your model's server under Providers, and then choose New agent.",
  },
  {
    fresh: "新建智能体",
    none: "还没有智能体",
    recent: "最近的对话",
    settings: { meeting: "会议", studio: "工作室", schedule: "定时任务" },
    how: "智能体有自己的模型、提示词、权限和工作区。先在“提供方”页添加模型服务，再点击“新建智能体”。",
  },
);

export default function Agents({ parts: [first, second] }: PageProps) {
  if (first === "skills") return <Skills name={second} />;
  if (first === "providers") return <Providers />;
  return first ? <AgentPage id={first} conversation={second} /> : <Roster />;
}

function Roster() {
  const pages = usePages(tb.agent.list, {}, nextPage, changing("agents"));
  const agents = pages.data?.pages.flatMap((page) => page.agents) ?? [];
  return (
    <Frame tab="/agents" actions={<NewButton label={t.fresh}>{(close) => <AgentForm onClose={close} />}</NewButton>}>
      <Loaded read={pages}>
        {() =>
          agents.length === 0 ? (
            <Empty icon={Bot} title={t.none}>
              {t.how}
            </Empty>
          ) : (
            <>
              <div className="grid">
                {agents.map((agent) => (
                  <Card key={agent.id} agent={agent} />
                ))}
              </div>
              <More pages={pages} />
              <Latest />
            </>
          )
        }
      </Loaded>
    </Frame>
  );
}

function Card({ agent }: { agent: Agent }) {
  return (
    <Link href={path`/agents/${agent.id}`} className="card agents-card">
      <div className="row">
        <Avatar name={agent.name} />
        <div className="grow">
          <h2 className="truncate">{agent.name}</h2>
          <p className="truncate muted">{agent.model}</p>
        </div>
      </div>
      <p className="clamp">{agent.description || agent.prompt.slice(0, 300)}</p>
      <div className="row wrap">
        {agent.skills.map((skill) => (
          <Badge key={skill} icon={BookMarked}>
            {skill}
          </Badge>
        ))}
      </div>
    </Link>
  );
}

function Latest() {
  const latest = useRead(tb.agent.conversation.list, { limit: 8 }, changing("conversations")).data?.conversations ?? [];
  return (
    latest.length > 0 && (
      <Section title={t.recent}>
        <div className="list">
          {latest.map(({ id, agentId, title, lastRunId, updatedAt }) => (
            <Link key={id} href={path`/agents/${agentId}/${id}`} className="row agents-latest">
              <AgentName id={agentId} />
              <Setting conversation={id} />
              <span className="grow truncate">{title.replace(/^#+ /, "")}</span>
              <Unfinished runId={lastRunId} />
              <small>
                <Time at={updatedAt} />
              </small>
            </Link>
          ))}
        </div>
      </Section>
    )
  );
}

/** A plugin names its conversations after itself. */
function Setting({ conversation }: { conversation: string }) {
  const [, name] = Object.entries(t.settings).find(([plugin]) => conversation.startsWith(`${plugin}.`)) ?? [];
  return name && <Badge>{name}</Badge>;
}

function Unfinished({ runId }: { runId: string }) {
  const status = useRead(tb.agent.run.get, { runId }, changing("runs", runId)).data?.status;
  return status && status !== "done" && <Status status={status} />;
}
