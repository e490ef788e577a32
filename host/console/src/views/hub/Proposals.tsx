import { GitPullRequest } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { type Proposal, STAGES, VERDICTS } from "./model";
import { EntryLink, Labelled, Persona, ProblemLink, ThoughtLink, useSelection } from "./parts";

const t = words(
  {
    pending: "Pending",
    settled: "Settled",
    none: "No proposals yet",
    how: "An agent puts a solution forward with `tb.hub.proposal.create`, and the others review it.",
    ready: "Ready to merge",
    proposal: "Proposal",
    state: "State",
    author: "Author",
    problem: "Problem",
    branch: "Branch",
    thought: "Reasoning",
    merge: "Merge",
    entry: "Ledger entry",
    outcome: "Outcome",
    reviews: "Reviews",
    unreviewed: "Nobody has reviewed it yet.",
    superseded: "Superseded",
    cites: "Cites",
  },
  {
    pending: "待定",
    settled: "已了结",
    none: "还没有提案",
    how: "智能体用 `tb.hub.proposal.create` 提出方案，再由其他成员评审。",
    ready: "可以合并",
    proposal: "提案",
    state: "状态",
    author: "作者",
    problem: "问题",
    branch: "分支",
    thought: "推理",
    merge: "合并",
    entry: "账本条目",
    outcome: "结果",
    reviews: "评审",
    unreviewed: "还没有人评审。",
    superseded: "已被取代",
    cites: "引用",
  },
);

export function Proposals({ workspaceId }: { workspaceId: string }) {
  const groups = [
    { title: t.pending, read: usePages(tb.hub.proposal.list, { workspaceId, pending: true, limit: 50 }, nextPage) },
    { title: t.settled, read: usePages(tb.hub.proposal.list, { workspaceId, pending: false, limit: 50 }, nextPage) },
  ];
  if (groups.every(({ read }) => read.data?.pages[0]?.proposals.length === 0 && !read.hasNextPage)) {
    return (
      <Empty icon={GitPullRequest} title={t.none}>
        {t.how}
      </Empty>
    );
  }
  return groups.map(({ title, read }) => (
    <Loaded key={title} read={read}>
      {({ pages }) => {
        const proposals = pages.flatMap(({ proposals }) => proposals);
        return (
          proposals.length > 0 && (
            <Section title={title}>
              <div className="list">
                {proposals.map((proposal) => (
                  <Row key={proposal.id} proposal={proposal} />
                ))}
              </div>
              <More pages={read} />
            </Section>
          )
        );
      }}
    </Loaded>
  ));
}

const Stage = ({ proposal }: { proposal: Proposal }) =>
  proposal.mergeable ? <Badge tone="success">{t.ready}</Badge> : <Labelled label={STAGES[proposal.status]} />;

function Row({ proposal }: { proposal: Proposal }) {
  const selection = useSelection();
  const { id, summary, createdBy, updatedAt, verdicts } = proposal;
  return (
    <button
      className="stack tight hub-related"
      aria-current={selection.proposal === id}
      onClick={() => selection.select({ proposal: id })}
    >
      <span className="row">
        <strong className="grow clamp hub-heading">{summary}</strong>
        <Stage proposal={proposal} />
      </span>
      <span className="row wrap muted">
        <Persona id={createdBy} /> <Time at={updatedAt} />
        {verdicts.map(({ agentId, status }) => (
          <span key={agentId} className="hub-stance row">
            <Persona id={agentId} />
            <Labelled label={VERDICTS[status]} />
          </span>
        ))}
      </span>
    </button>
  );
}

export function ProposalPanel({ id }: { id: string }) {
  const { select } = useSelection();
  const read = useRead(tb.hub.proposal.get, { proposalId: id });
  return (
    <Panel title={t.proposal} onClose={() => select({})}>
      <Loaded read={read}>
        {(proposal) => (
          <>
            <h3 className="hub-heading">{proposal.summary}</h3>
            {proposal.description && <Markdown>{proposal.description}</Markdown>}
            <Facts
              facts={[
                [t.state, <Stage proposal={proposal} />],
                [t.author, <Persona id={proposal.createdBy} />],
                [t.problem, proposal.problemId && <ProblemLink id={proposal.problemId} />],
                [t.branch, proposal.sourceBranch],
                [t.thought, proposal.thoughtId && <ThoughtLink id={proposal.thoughtId} />],
                [t.merge, proposal.mergeThoughtId && <ThoughtLink id={proposal.mergeThoughtId} />],
                [t.outcome, proposal.outcome],
                [t.entry, <EntryLink seq={proposal.entry} />],
              ]}
            />
            <Reviews proposal={proposal} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Reviews({ proposal }: { proposal: Proposal }) {
  const read = usePages(tb.hub.proposal.reviews, { proposalId: proposal.id, limit: 50 }, nextPage);
  const standing = new Set(proposal.verdicts.map(({ reviewNumber }) => reviewNumber));
  return (
    <Section title={t.reviews}>
      {proposal.reviewCount === 0 && <p className="muted">{t.unreviewed}</p>}
      <Loaded read={read}>
        {({ pages }) =>
          pages
            .flatMap(({ reviews }) => reviews)
            .map(({ id, number, agentId, status, comment, thoughtRefs, createdAt }) => (
              <article key={id} className="hub-review stack tight" data-tone={VERDICTS[status].tone}>
                <div className="row wrap muted">
                  <Persona id={agentId} />
                  <Labelled label={VERDICTS[status]} />
                  {status !== "commented" && !standing.has(number) && <Badge>{t.superseded}</Badge>}
                  <Time at={createdAt} />
                </div>
                {comment && <Markdown>{comment}</Markdown>}
                {!!thoughtRefs?.length && <small>{`${t.cites} #${thoughtRefs.join(", #")}`}</small>}
              </article>
            ))
        }
      </Loaded>
      <More pages={read} />
    </Section>
  );
}
