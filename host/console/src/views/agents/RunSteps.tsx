import {
  BookMarked,
  Brain,
  GitFork,
  History,
  Info,
  LoaderCircle,
  MessageCircleQuestionMark,
  Search,
  Send,
  Shrink,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { type Feed, useFeed } from "../../api/feed";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Code } from "../../ui/Code";
import { Failure, Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Fold } from "./Fold";
import { Status } from "./Status";
import { argumentOf, type Call, isRunning, messageOf, type RunEvent, stateOf, type Step, stepsOf } from "./steps";
import "./chat.css";

const t = words(
  {
    reasoning: "Reasoning",
    notice: "Note to the model",
    recall: "Recalled from memory",
    summary: "History summarised",
    execute: "Script",
    search: "Catalog search",
    skill: "Skill",
    subAgent: "Sub-agent",
    asked: "Asked",
    contact: (name: string) => `To ${name}`,
    result: "Result",
    error: "Error",
    unknown: "Outcome unknown",
    underWay: "Under way",
    addProvider: "Add a provider",
  },
  {
    reasoning: "推理过程",
    notice: "给模型的提示",
    recall: "想起的记忆",
    summary: "历史已压缩",
    execute: "脚本",
    search: "搜索目录",
    skill: "技能",
    subAgent: "子智能体",
    asked: "提问",
    contact: (name) => `联系 ${name}`,
    result: "结果",
    error: "出错",
    unknown: "结果未知",
    underWay: "进行中",
    addProvider: "添加提供方",
  },
);

const ASIDES = { reasoning: Brain, notice: Info, recall: History, summary: Shrink };

/** The loop's own tools, each with the argument that says what it does. */
const TOOLS = new Map([
  ["execute", { icon: SquareTerminal, title: t.execute, argument: "code" }],
  ["search", { icon: Search, title: t.search, argument: "code" }],
  ["use_skill", { icon: BookMarked, title: t.skill, argument: "skill" }],
  ["ask", { icon: MessageCircleQuestionMark, title: t.asked, argument: "question" }],
]);

export const useRunFeed = (runId: string) => useFeed<RunEvent>("agent", runId, isRunning);

/** All that an agent did and said in a run, up to the token that has just arrived. */
export function RunSteps({ feed }: { feed: Feed<RunEvent> }) {
  const { data: events, draft } = feed;
  const recorded = useMemo(
    () => stepsOf(events ?? []).map((step) => <StepView key={step.number} step={step} />),
    [events],
  );
  const state = stateOf(events ?? []);
  return (
    <Loaded read={feed}>
      {() => (
        <>
          {recorded}
          {draft.reasoning && (
            <Fold icon={Brain} title={t.reasoning} isOpen={!draft.text}>
              <p className="plain-text muted">{draft.reasoning}</p>
            </Fold>
          )}
          {draft.text && (
            <div className="chat-reply" aria-busy>
              <Markdown>{draft.text}</Markdown>
            </div>
          )}
          {state?.status === "running" && !draft.text && <span className="chat-dots" aria-hidden />}
          {state?.status === "failed" && <Failure error={{ message: state.text ?? "" }} />}
          {state?.status === "failed" && state.text?.includes("witmoot provider add") && (
            <Link href="/agents/providers">{t.addProvider}</Link>
          )}
        </>
      )}
    </Loaded>
  );
}

function StepView({ step }: { step: Step }) {
  if (step.kind === "call") {
    const name = step.tool === "contact" ? argumentOf(step, "name") : undefined;
    return step.helpers.length > 0 ? (
      step.helpers.map((id) => <Helper key={id} runId={id} contact={name} />)
    ) : (
      <ToolCall call={step} />
    );
  }
  if (step.kind === "reply") {
    return (
      <div className="chat-reply">
        <Markdown>{step.text}</Markdown>
      </div>
    );
  }
  return (
    <Fold icon={ASIDES[step.kind]} title={t[step.kind]} gist={step.text}>
      <p className="plain-text muted">{step.text}</p>
    </Fold>
  );
}

function ToolCall({ call }: { call: Call }) {
  const [{ result }, tool] = [call, TOOLS.get(call.tool)];
  const input = (tool && argumentOf(call, tool.argument)) ?? call.text;
  if (call.tool === "ask" && !result) return null;
  const isAnswered = call.tool === "ask" && result?.outcome === "ok";
  const note = !result ? (
    <LoaderCircle className="spin" role="img" aria-label={t.underWay} />
  ) : (
    result.outcome !== "ok" && (
      <Badge tone={result.outcome === "error" ? "danger" : "warning"}>{t[result.outcome]}</Badge>
    )
  );
  return (
    <>
      <Fold icon={tool?.icon ?? Wrench} title={tool?.title ?? call.tool} gist={input} note={note}>
        <Code>{input}</Code>
        {result && !isAnswered && (
          <>
            <small>{t.result}</small>
            <Code>{result.text}</Code>
          </>
        )}
      </Fold>
      {isAnswered && <p className="chat-said plain-text">{result.text}</p>}
    </>
  );
}

function Helper({ runId, contact }: { runId: string; contact?: string }) {
  const feed = useRunFeed(runId);
  const [task, state] = [messageOf(feed.data ?? []), stateOf(feed.data ?? [])];
  return (
    <Fold
      icon={contact ? Send : GitFork}
      title={contact ? t.contact(contact) : t.subAgent}
      gist={task}
      note={state && <Status status={state.status} />}
      isOpen={state && !feed.isDone}
    >
      <p className="plain-text muted">{task}</p>
      <RunSteps feed={feed} />
    </Fold>
  );
}
