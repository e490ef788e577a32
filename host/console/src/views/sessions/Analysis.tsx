import { useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";
import { formatNumber, words } from "../../language";
import { Loaded } from "../../ui/Loaded";
import { Facts, Panel, Section } from "../../ui/Page";
import { Glyph } from "./Cards";
import { LOOKS } from "./looks";
import { concerns, type ThoughtType } from "./model";

const t = words(
  {
    title: "Analysis",
    revisions: "Revisions",
    critiques: "Critiques",
    branches: "Branches",
    duration: "Duration",
    pace: "Thoughts a minute",
    linearity: "Linearity",
    depth: "Branch depth",
    converged: "Back on the main chain",
    yes: "Yes",
    no: "No",
    types: "The main chain, by type",
    audit: "Audit",
    decisions: "Decisions",
    sure: (high: number, medium: number, low: number) => `${high} high, ${medium} medium, ${low} low confidence`,
    actions: "Actions",
    outcomes: (failed: number, lasting: number) => `${failed} failed, ${lasting} irreversible`,
    flips: "Assumptions overturned",
    gaps: "Decisions with no action",
  },
  {
    title: "分析",
    revisions: "修订",
    critiques: "批评",
    branches: "分支",
    duration: "时长",
    pace: "每分钟思考数",
    linearity: "线性程度",
    depth: "分支深度",
    converged: "已回到主链",
    yes: "是",
    no: "否",
    types: "主链的类型分布",
    audit: "审计",
    decisions: "决策",
    sure: (high: number, medium: number, low: number) => `把握高 ${high}、中 ${medium}、低 ${low}`,
    actions: "行动",
    outcomes: (failed: number, lasting: number) => `失败 ${failed}，不可撤销 ${lasting}`,
    flips: "被推翻的假设",
    gaps: "没有后续行动的决策",
  },
);

interface Props {
  sessionId: string;
  onSelect(id: string): void;
  onClose(): void;
}

export function Analysis({ sessionId, onSelect, onClose }: Props) {
  const read = useRead(tb.thought.session.analyze, { sessionId }, { follows: concerns(sessionId) });
  return (
    <Panel title={t.title} onClose={onClose}>
      <Loaded read={read}>{(analysis) => <Measures analysis={analysis} onSelect={onSelect} />}</Loaded>
    </Panel>
  );
}

function duration(ms: number) {
  const [unit, size] = ms < 120_000 ? ["second", 1000] : ms < 7_200_000 ? ["minute", 60_000] : ["hour", 3_600_000];
  return formatNumber(ms / size, { style: "unit", unit, maximumFractionDigits: 1 });
}

function Measures({
  analysis,
  onSelect,
}: { analysis: Result<typeof tb.thought.session.analyze> } & Pick<Props, "onSelect">) {
  const { session, audit } = analysis;
  const counts: Record<string, number> = audit.thoughtCounts;
  const types = (Object.keys(LOOKS) as ThoughtType[]).filter((type) => counts[type]);
  const most = Math.max(...types.map((type) => counts[type] ?? 0));
  const [{ high, medium, low }, { failed, irreversible }] = [audit.decisions.byConfidence, audit.actions];
  const totals = {
    branches: session.branchCount,
    revisions: analysis.revisionCount,
    critiques: analysis.critiqueCount,
  };
  const gaps = audit.gaps.map(({ thoughtNumber: number }) => (
    <button key={number} className="sessions-link" onClick={() => onSelect(`${session.id}:${number}`)}>
      #{number}
    </button>
  ));
  return (
    <>
      {session.description && <p className="plain-text">{session.description}</p>}
      <div className="sessions-totals">
        {Object.entries(totals).map(([name, count]) => (
          <p key={name}>
            <strong>{formatNumber(count)}</strong> <small>{t[name as keyof typeof totals]}</small>
          </p>
        ))}
      </div>
      <Facts
        facts={[
          [t.duration, duration(Number(analysis.durationMs))],
          [
            t.pace,
            Number(analysis.durationMs) >= 60_000 &&
              formatNumber(analysis.thoughtsPerMinute, { maximumFractionDigits: 1 }),
          ],
          [t.linearity, formatNumber(analysis.linearity, { style: "percent" })],
          [t.depth, analysis.maxDepth || null],
          [t.converged, session.branchCount > 0 && (analysis.converged ? t.yes : t.no)],
        ]}
      />
      <Section title={t.types}>
        {types.map((type) => (
          <div key={type} className="sessions-bar" data-tone={LOOKS[type].tone}>
            <Glyph type={type} />
            {LOOKS[type].name}
            <i style={{ width: `${(100 * (counts[type] ?? 0)) / most}%` }} />
            {formatNumber(counts[type] ?? 0)}
          </div>
        ))}
      </Section>
      <Section title={t.audit}>
        <Facts
          facts={[
            [t.decisions, audit.decisions.total && `${audit.decisions.total}: ${t.sure(high, medium, low)}`],
            [t.actions, audit.actions.total && `${audit.actions.total}: ${t.outcomes(failed, irreversible)}`],
            [t.flips, audit.assumptionFlips],
            [
              t.gaps,
              audit.gapCount && (
                <span className="row wrap">
                  {gaps}
                  {audit.gapCount > gaps.length && "…"}
                </span>
              ),
            ],
          ]}
        />
      </Section>
    </>
  );
}
