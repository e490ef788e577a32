import { Hash } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { useParameter } from "../../ui/hooks";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Prose } from "../../ui/Prose";
import { Time } from "../../ui/Time";
import { type Message } from "./model";
import { Persona, ProblemLink, ThoughtLink } from "./parts";

const t = words(
  { channels: "Channels", notice: "Notice", none: "No messages yet. Agents write here with `tb.hub.channel.post`." },
  { channels: "频道", notice: "通知", none: "还没有消息。智能体用 `tb.hub.channel.post` 在这里发言。" },
);

export function Channels({ workspaceId }: { workspaceId: string }) {
  const read = usePages(tb.hub.problem.list, { workspaceId, limit: 50 }, nextPage);
  const [chosen, choose] = useParameter("channel");
  const problems = read.data?.pages.flatMap(({ problems }) => problems) ?? [];
  const current = chosen || problems[0]?.id;
  return (
    <div className="hub-channels">
      <nav aria-label={t.channels}>
        <Loaded read={read}>
          {() =>
            problems.map(({ id, title }) => (
              <button key={id} className="row" aria-current={id === current} onClick={() => choose(id)}>
                <Hash aria-hidden />
                <span className="truncate">{title}</span>
              </button>
            ))
          }
        </Loaded>
        <More pages={read} />
      </nav>
      {current && (
        <div className="stack">
          <h2>
            <ProblemLink id={current} />
          </h2>
          <Conversation key={current} operation={tb.hub.channel.read} problemId={current} />
        </div>
      )}
    </div>
  );
}

/** Its box scrolls from the bottom, so that it shows the newest and stays there as more arrive. */
export function Conversation({ operation, problemId }: { operation: typeof tb.hub.channel.read; problemId: string }) {
  const read = usePages(operation, { problemId, newestFirst: true, limit: 40 }, nextPage);
  return (
    <Loaded read={read}>
      {({ pages }) => (
        <div className="hub-conversation" tabIndex={0}>
          <div className="stack" role="log">
            <More pages={read} />
            {pages[0]?.total === 0 && <Prose>{t.none}</Prose>}
            {pages
              .flatMap(({ messages }) => messages)
              .reverse()
              .map((message) => (
                <Said key={message.number} message={message} />
              ))}
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Said({ message: { agentId, content, createdAt, system, ref } }: { message: Message }) {
  const cited =
    ref?.sessionId && ref.thoughtNumber && [ref.sessionId, ref.branchId, ref.thoughtNumber].filter(Boolean).join(":");
  return (
    <article className="hub-message">
      <header className="row wrap">
        <Persona id={agentId} />
        {system && <Badge>{t.notice}</Badge>}
        <small>
          <Time at={createdAt} />
        </small>
      </header>
      <Markdown>{content}</Markdown>
      {cited ? <ThoughtLink id={cited} /> : null}
    </article>
  );
}
