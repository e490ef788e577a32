import { Waypoints } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/action";
import { path } from "../../api/http";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Time } from "../../ui/Time";
import { changing, type Report } from "./reads";
import { RunSteps, useRunFeed } from "./RunSteps";
import { AgentName, Status } from "./Status";
import { messageOf } from "./steps";

const t = words(
  { thoughts: "Thoughts", tokens: (count: number) => counted(count, "token"), cut: "Cut short", question: "Question" },
  { thoughts: "思考过程", tokens: (count) => `${formatNumber(count)} 个词元`, cut: "已截断", question: "问题" },
);

/** A message to an agent, and what came of it. */
export const Exchange = memo(function Exchange({ report }: { report: Report }) {
  const feed = useRunFeed(report.runId);
  return (
    <>
      {feed.data && <p className="chat-said plain-text">{messageOf(feed.data)}</p>}
      <article className="chat-turn">
        <header className="row">
          <AgentName id={report.agentId} />
          <small>
            <Time at={report.createdAt} />
          </small>
          <span role="status">{report.status !== "done" && <Status status={report.status} />}</span>
        </header>
        <RunSteps feed={feed} />
        {report.question && <Question {...report.question} />}
        <Footer report={report} />
      </article>
    </>
  );
});

/** What an agent does in a run that a meeting or a workflow started. */
export function Run({ runId }: { runId: string }) {
  const [report, feed] = [useRead(tb.agent.run.get, { runId }, changing("runs", runId)), useRunFeed(runId)];
  return (
    <Loaded read={report}>
      {(report) => (
        <>
          <RunSteps feed={feed} />
          {report.question && <Question {...report.question} />}
          <Footer report={report} />
        </>
      )}
    </Loaded>
  );
}

function Footer({ report: { sessionId, truncated, promptTokens, completionTokens } }: { report: Report }) {
  const tokens = Number(promptTokens) + Number(completionTokens);
  return (
    <footer className="row chat-foot">
      {sessionId && (
        <Link href={path`/sessions/${sessionId}`} className="row">
          <Waypoints aria-hidden />
          {t.thoughts}
        </Link>
      )}
      {tokens > 0 && <span>{t.tokens(tokens)}</span>}
      {truncated && <Badge tone="warning">{t.cut}</Badge>}
    </footer>
  );
}

function Question({ runId, text, options }: NonNullable<Report["question"]>) {
  const answering = useAction((answer: string) => tb.agent.answer({ runId, answer }));
  return (
    <div className="chat-question stack tight" data-tone="warning" role="group" aria-label={t.question}>
      <Markdown>{text}</Markdown>
      <div className="row wrap">
        {options.map((option, index) => (
          <Button key={index} needs="change" disabled={answering.isPending} onClick={() => answering.mutate(option)}>
            {option}
          </Button>
        ))}
      </div>
    </div>
  );
}
