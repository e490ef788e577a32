import type { ReactNode } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { tb } from "../../api/tb";
import { formatNumber, words } from "../../language";
import type { Tone } from "../../ui/tone";
import { useMemory, type Whose } from "./asking";
import type { Hit } from "./terms";

const t = words(
  {
    why: "Why it matched",
    good: "Good match",
    fair: "Partial match",
    weak: "Weak match",
    words: "Words",
    meaning: "Meaning",
    neighbours: "Its session",
    date: "Date",
    links: "Knowledge",
    cosine: "cosine",
  },
  {
    why: "匹配原因",
    good: "高度匹配",
    fair: "部分匹配",
    weak: "勉强匹配",
    words: "字词",
    meaning: "语义",
    neighbours: "同一会话",
    date: "日期",
    links: "知识图谱",
    cosine: "余弦相似度",
  },
);

type Part = keyof NonNullable<Hit["parts"]>;

const TONES: [Part, Tone][] = [
  ["words", "accent"],
  ["meaning", "teal"],
  ["neighbours", "pink"],
  ["date", "warning"],
  ["links", "success"],
];

/** Less than this would be shown as 0.00. */
const LEAST_PART = 0.005;

const decimal = (value: number) => formatNumber(value, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function Why({ hit: { score, parts, why }, whose }: { hit: Hit; whose: Whose }) {
  const details: Record<Part, ReactNode> = {
    words: why.words.join(", "),
    meaning: why.meaning !== null && `${t.cosine} ${decimal(why.meaning)}`,
    neighbours: why.neighbour && <Neighbour id={why.neighbour} whose={whose} />,
    date: why.date,
    links: why.links.map((reference) => <Linked key={reference} reference={reference} whose={whose} />),
  };
  const shown = TONES.map(([part, tone]) => ({ part, tone, share: parts?.[part] ?? 0 })).filter(
    ({ share }) => share >= LEAST_PART,
  );
  return (
    <div className="stack tight memory-why" role="group" aria-label={t.why}>
      <div className="row">
        <strong className="memory-score">{decimal(score)}</strong>
        <small>{score >= 0.5 ? t.good : score >= 0.3 ? t.fair : t.weak}</small>
      </div>
      <div className="memory-bar" aria-hidden>
        {shown.map(({ part, tone, share }) => (
          <span key={part} data-tone={tone} style={{ width: `${100 * share}%` }} />
        ))}
      </div>
      <dl>
        {shown.map(({ part, tone, share }) => (
          <div key={part} className="memory-part" data-tone={tone}>
            <dt>{t[part]}</dt>
            <dd className="memory-detail">{details[part]}</dd>
            <dd>{decimal(share)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Neighbour({ id, whose }: { id: string; whose: Whose }) {
  const value = useMemory(whose, tb.memory.get, { id }).data?.value;
  return value && <q className="clamp">{value}</q>;
}

function Linked({ reference, whose }: { reference: string; whose: Whose }) {
  const { data } = useMemory(whose, tb.knowledge.graph.traverse, { start: reference, maxDepth: 0 });
  return <Link href={path`/knowledge?start=${reference}&node=${reference}`}>{data?.nodes[0]?.title ?? reference}</Link>;
}
