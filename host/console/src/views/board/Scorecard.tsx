import { ShieldAlert, ShieldCheck } from "lucide-react";
import { nextPage } from "../../api/pages";
import { type ReadOptions, usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Loaded, More } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { Time } from "../../ui/Time";
import type { Tone } from "../../ui/tone";

const t = words(
  {
    coverage: "Review coverage",
    reviewed: (some: number, all: number) =>
      `${formatNumber(some)} of ${counted(all, "AI commit")} approved by a person`,
    share: "Written by AI",
    attributed: (some: number, all: number) => `${formatNumber(some)} of ${counted(all, "attribution")}`,
    sessions: "Open sessions",
    inAll: (all: number) => `${formatNumber(all)} in all`,
    risks: "Open risks",
    perAgent: "Who produced what",
    howTo: "No commit is attributed yet. After a commit, run `witmoot board link` to record which agent wrote it.",
    agent: "Agent",
    kind: "Kind",
    commits: "Commits",
    files: "Files",
    attributions: "Attributions",
    ai: "AI",
    human: "Person",
    unreviewed: "Waiting for a person's approval",
    history: "History",
    verify: "Verify again",
    intact: (events: number, signed: number) =>
      `The ledger verifies. ${formatNumber(signed)} of ${counted(events, "event")} are under a session's signature.`,
    broken: "The ledger or a signature does not verify.",
  },
  {
    coverage: "评审覆盖率",
    reviewed: (some: number, all: number) => `${all} 个 AI 提交中有 ${some} 个经人工批准`,
    share: "AI 编写占比",
    attributed: (some: number, all: number) => `${all} 条归属记录中的 ${some} 条`,
    sessions: "未结束的会话",
    inAll: (all: number) => `共 ${all} 个`,
    risks: "未解决的风险",
    perAgent: "各自的产出",
    howTo: "还没有提交记录了归属。提交后运行 `witmoot board link`，即可记录它出自哪个智能体。",
    agent: "智能体",
    kind: "类型",
    commits: "提交",
    files: "文件",
    attributions: "归属记录",
    ai: "AI",
    human: "人",
    unreviewed: "等待人工批准",
    history: "历史记录",
    verify: "重新验证",
    intact: (events: number, signed: number) => `账本验证通过。${events} 个事件中有 ${signed} 个已由会话签名。`,
    broken: "账本或签名未通过验证。",
  },
);

const SHORT_HASH = 10;

/** These walk the repository's history, which is too dear to do for every note and heartbeat. */
const SCORED: ReadOptions = {
  follows: ({ changes }) =>
    changes?.some(({ collection }) => /^board\/(attributions|reviews|risks|seats)$/.test(collection)) ?? true,
};

/** Rounded down, so that only all of something is 100%. */
const percent = (share: number | null) =>
  share === null ? "–" : formatNumber(Math.floor(share * 100 + 1e-9) / 100, { style: "percent" });

function Figure({
  name,
  value,
  share,
  tone,
  about,
}: {
  name: string;
  value?: number;
  share?: number | null;
  tone?: Tone;
  about?: string;
}) {
  return (
    <section className="card" aria-label={name}>
      <span className="muted">{name}</span>
      <strong className="board-figure">{value === undefined ? percent(share ?? null) : formatNumber(value)}</strong>
      {share != null && <progress className="board-meter" data-tone={tone} aria-label={name} value={share} />}
      <small>{about}</small>
    </section>
  );
}

export function Scorecard() {
  const report = useRead(tb.board.gate.report, {}, SCORED);
  const unreviewed = usePages(tb.board.gate.unreviewed, { limit: 25 }, nextPage, SCORED);
  return (
    <Loaded read={report}>
      {({ reviewCoverage, commits, attributions, sessions, risks, perAgent }) => (
        <>
          <div className="board-figures">
            <Figure
              name={t.coverage}
              share={reviewCoverage}
              tone={reviewCoverage === 1 ? "success" : "warning"}
              about={t.reviewed(commits.humanReviewed, commits.aiProduced)}
            />
            <Figure
              name={t.share}
              share={attributions.total ? attributions.ai / attributions.total : null}
              tone="accent"
              about={t.attributed(attributions.ai, attributions.total)}
            />
            <Figure name={t.sessions} value={sessions.open} about={t.inAll(sessions.total)} />
            <Figure name={t.risks} value={risks.open} />
          </div>
          <Section title={t.perAgent}>
            {perAgent.length === 0 ? (
              <Prose>{t.howTo}</Prose>
            ) : (
              <div className="board-table scrolls" tabIndex={0}>
                <table>
                  <thead>
                    <tr>
                      {[t.agent, t.kind, t.commits, t.files, t.attributions].map((name) => (
                        <th key={name}>{name}</th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {perAgent.map((score) => (
                      <tr key={score.actorType + score.agent}>
                        <td>
                          <Who name={score.agent} />
                        </td>
                        <td>
                          <Badge tone={score.actorType === "ai" ? "accent" : "teal"}>{t[score.actorType]}</Badge>
                        </td>
                        <td>{formatNumber(score.commits)}</td>
                        <td>{formatNumber(score.files)}</td>
                        <td>{formatNumber(score.attributions)}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
            )}
          </Section>
          {commits.unreviewed > 0 && (
            <Section title={t.unreviewed}>
              <Loaded read={unreviewed}>
                {({ pages }) => (
                  <ul className="list">
                    {pages
                      .flatMap((page) => page.commits)
                      .map(({ commit, actor, at }) => (
                        <li key={commit} className="row">
                          <code title={commit}>{commit.slice(0, SHORT_HASH)}</code>
                          <span className="grow">
                            <Who name={actor} />
                          </span>
                          <small>
                            <Time at={at} />
                          </small>
                        </li>
                      ))}
                  </ul>
                )}
              </Loaded>
              <More pages={unreviewed} />
            </Section>
          )}
          <Verification />
        </>
      )}
    </Loaded>
  );
}

/** It reads the whole ledger, so it does not follow it. */
function Verification() {
  const read = useRead(tb.board.gate.verify, {}, { follows: [] });
  return (
    <Section
      title={t.history}
      actions={
        <Button busy={read.isFetching} onClick={() => read.refetch()}>
          {t.verify}
        </Button>
      }
    >
      <Loaded read={read}>
        {({ ok, chain, trust }) => (
          <div className="notice" data-tone={ok ? "success" : "danger"}>
            {ok ? <ShieldCheck aria-hidden /> : <ShieldAlert aria-hidden />}
            <Prose>
              {ok
                ? t.intact(Number(chain.length), Number(trust.signedThrough))
                : [t.broken, ...chain.problems].join("\n")}
            </Prose>
            <small>
              <Time at={read.dataUpdatedAt} />
            </small>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
