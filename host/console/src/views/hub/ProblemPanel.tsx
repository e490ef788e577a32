import { useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Conversation } from "./Channels";
import { MarkerCard } from "./Consensus";
import { PRIORITIES, STAGES, STATES } from "./model";
import { EntryLink, Labelled, Persona, ProblemLink, ThoughtLink, useSelection } from "./parts";

const t = words(
  {
    problem: "Problem",
    state: "State",
    priority: "Priority",
    assignee: "Assignee",
    author: "Stated by",
    time: "Stated",
    parent: "Part of",
    thought: "Reasoning",
    entry: "Ledger entry",
    resolution: "Resolution",
    blockers: "Waits for",
    met: "Came after",
    dependents: "Comes before",
    parts: "Parts",
    proposals: "Proposals",
    consensus: "Consensus",
    comments: "Comments",
    channel: "Channel",
  },
  {
    problem: "问题",
    state: "状态",
    priority: "优先级",
    assignee: "负责人",
    author: "提出者",
    time: "提出于",
    parent: "属于",
    thought: "推理",
    entry: "账本条目",
    resolution: "结果",
    blockers: "正在等待",
    met: "已完成的前置问题",
    dependents: "后续问题",
    parts: "子问题",
    proposals: "提案",
    consensus: "共识",
    comments: "备注",
    channel: "频道",
  },
);

type Analysis = Result<typeof tb.hub.problem.analyze>;

export function ProblemPanel({ id }: { id: string }) {
  const { select } = useSelection();
  const read = useRead(tb.hub.problem.analyze, { problemId: id });
  return (
    <Panel title={t.problem} onClose={() => select({})}>
      <Loaded read={read}>{(analysis) => <Details {...analysis} />}</Loaded>
    </Panel>
  );
}

function Details({ problem, blockers, dependents, subProblems, proposals, consensus, messageCount }: Analysis) {
  const { select } = useSelection();
  const met = problem.dependsOn.filter((id) => !problem.blockedBy.includes(id));
  return (
    <>
      <h3 className="hub-heading">{problem.title}</h3>
      {problem.description && <Markdown>{problem.description}</Markdown>}
      <Facts
        facts={[
          [t.state, <Labelled label={STATES[problem.status]} />],
          [t.priority, <Labelled label={PRIORITIES[problem.priority]} />],
          [t.assignee, problem.assignedTo && <Persona id={problem.assignedTo} />],
          [t.author, <Persona id={problem.createdBy} />],
          [t.time, <Time at={problem.createdAt} />],
          [t.parent, problem.parentId && <ProblemLink id={problem.parentId} />],
          [t.met, met.length > 0 && met.map((id) => <ProblemLink key={id} id={id} />)],
          [t.thought, problem.thoughtId && <ThoughtLink id={problem.thoughtId} />],
          [t.entry, <EntryLink seq={problem.entry} />],
        ]}
      />
      {problem.resolution && (
        <Section title={t.resolution}>
          <Markdown>{problem.resolution}</Markdown>
        </Section>
      )}
      <Related title={t.blockers} problems={blockers} />
      <Related title={t.dependents} problems={dependents} />
      <Related title={t.parts} problems={subProblems} />
      {proposals.length > 0 && (
        <Section title={t.proposals}>
          <div className="list hub-related">
            {proposals.map(({ id, summary, status }) => (
              <button key={id} className="row" onClick={() => select({ proposal: id })}>
                <span className="grow truncate">{summary}</span>
                <Labelled label={STAGES[status]} />
              </button>
            ))}
          </div>
        </Section>
      )}
      {consensus.length > 0 && (
        <Section title={t.consensus}>
          {consensus.map((marker) => (
            <MarkerCard key={marker.id} marker={{ ...marker, problemId: null }} />
          ))}
        </Section>
      )}
      {problem.commentCount > 0 && (
        <Section title={t.comments}>
          <Conversation operation={tb.hub.problem.comments} problemId={problem.id} />
        </Section>
      )}
      {messageCount > 0 && (
        <Section title={t.channel}>
          <Conversation operation={tb.hub.channel.read} problemId={problem.id} />
        </Section>
      )}
    </>
  );
}

function Related({ title, problems }: { title: string; problems: Analysis["blockers"] }) {
  const { select } = useSelection();
  if (problems.length === 0) return null;
  return (
    <Section title={title}>
      <div className="list hub-related">
        {problems.map(({ id, title, status }) => (
          <button key={id} className="row" onClick={() => select({ problem: id })}>
            <span className="grow truncate">{title}</span>
            <Labelled label={STATES[status]} />
          </button>
        ))}
      </div>
    </Section>
  );
}
