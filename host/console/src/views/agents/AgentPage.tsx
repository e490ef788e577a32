import { Bot, History, Settings2, SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { FileDrop } from "../../ui/FileDrop";
import { ConfirmButton } from "../../ui/Form";
import { useParameter } from "../../ui/hooks";
import { Loaded, More } from "../../ui/Loaded";
import { Page, Panel } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { AgentForm } from "./AgentForm";
import { useMessage } from "./Chat";
import { Conversation } from "./Conversation";
import { FilesButton, FilesPanel, PanelButton } from "./panels";
import { type Agent, changing, useAgent } from "./reads";

const t = words(
  {
    history: "Conversations",
    fresh: "New conversation",
    settings: "Settings",
    remove: "Delete the agent",
    lost: "Its runs are stopped, and the seats, workflows and schedules that use it will fail. Its conversations and files stay.",
    message: (name: string) => `Message ${name}`,
    start: (name: string) => `Talk to ${name}`,
    how: "Type a message below. Drop a file on this page to put it in the agent's workspace.",
  },
  {
    history: "对话",
    fresh: "新对话",
    settings: "设置",
    remove: "删除智能体",
    lost: "它的运行会被停止，用到它的席位、工作流和定时任务将会失败。它的对话和文件会保留。",
    message: (name) => `给 ${name} 发消息`,
    start: (name) => `与 ${name} 对话`,
    how: "在下方输入消息。把文件拖到本页，即可放入该智能体的工作区。",
  },
);

export function AgentPage({ id, conversation }: { id: string; conversation?: string }) {
  return (
    <Loaded read={useAgent(id)}>{(agent) => <Desk key={agent.id} agent={agent} conversation={conversation} />}</Loaded>
  );
}

function Desk({ agent, conversation }: { agent: Agent; conversation?: string }) {
  const [[, navigate], [panel, setPanel], message] = [useLocation(), useParameter("panel"), useMessage(agent.id)];
  const [isEditing, setEditing] = useState(false);
  const workspace = { plugin: "agent", id: agent.id } as const;
  const history = <Conversations agent={agent.id} current={conversation} />;

  async function send(text: string) {
    const started = await tb.agent.chat({ agent: agent.id, message: text, conversation });
    if (!conversation) navigate(path`/agents/${agent.id}/${started.conversation}` + location.search);
  }

  return (
    <FileDrop workspace={workspace} onSaved={message.mention}>
      <Page
        fills
        back="/agents"
        title={agent.name}
        about={
          <>
            <code className="truncate">{agent.model}</code>
            <span className="truncate">{agent.description}</span>
          </>
        }
        actions={
          <>
            <PanelButton name="history" icon={History}>
              {t.history}
            </PanelButton>
            <FilesButton />
            <IconButton icon={Settings2} label={t.settings} onClick={() => setEditing(true)} />
            <ConfirmButton
              icon={Trash2}
              label={t.remove}
              question={t.lost}
              onConfirm={() => tb.agent.delete({ agent: agent.id }).then(() => navigate("/agents"))}
            />
          </>
        }
        panel={
          panel === "history" ? (
            <Panel title={t.history} onClose={() => setPanel("")}>
              {history}
            </Panel>
          ) : (
            <FilesPanel workspace={workspace} />
          )
        }
      >
        <div className="agents-desk">
          {history}
          <Conversation
            id={conversation ?? null}
            label={t.message(agent.name)}
            message={message}
            workspace={workspace}
            onSend={send}
            empty={
              <Empty icon={Bot} title={t.start(agent.name)}>
                {t.how}
              </Empty>
            }
          />
        </div>
      </Page>
      {isEditing && <AgentForm agent={agent} onClose={() => setEditing(false)} />}
    </FileDrop>
  );
}

function Conversations({ agent, current }: { agent: string; current?: string }) {
  const pages = usePages(tb.agent.conversation.list, { agent }, nextPage, changing("conversations"));
  return (
    <nav className="agents-history" aria-label={t.history}>
      <Link href={path`/agents/${agent}`} className="button">
        <SquarePen aria-hidden />
        {t.fresh}
      </Link>
      <Loaded read={pages}>
        {({ pages }) =>
          pages
            .flatMap((page) => page.conversations)
            .map(({ id, title, updatedAt }) => (
              <Link key={id} href={path`/agents/${agent}/${id}`} aria-current={id === current ? "page" : undefined}>
                <span className="clamp">{title}</span>
                <small>
                  <Time at={updatedAt} />
                </small>
              </Link>
            ))
        }
      </Loaded>
      <More pages={pages} />
    </nav>
  );
}
