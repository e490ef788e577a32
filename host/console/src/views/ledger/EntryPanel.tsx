import { Link } from "wouter";
import { path } from "../../api/http";
import { useRoute } from "../../api/reads";
import { formatNumber, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Json } from "../../ui/Code";
import { Loaded } from "../../ui/Loaded";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { type Shown, withQuery } from "./model";
import { Summary } from "./Row";

const t = words(
  {
    entry: (seq: string) => `Entry ${seq}`,
    caller: "Caller",
    proved: "Authenticated",
    claimed: "Claimed",
    persona: "Spoke as",
    time: "Time",
    run: "Run",
    ofRun: "Its entries",
    operations: "Operations",
    command: "An operator's command",
    changes: "Changes",
    deleted: "Deleted",
    more: (count: number) => `And ${formatNumber(count)} more, which witmoot timeline --json lists.`,
    extensions: "Extensions",
    hashes: "Hashes",
    hash: "This entry",
    prev: "The one before",
    summary: "Its summary",
    raw: "Raw JSON",
  },
  {
    entry: (seq: string) => `条目 ${seq}`,
    caller: "调用者",
    proved: "已认证",
    claimed: "自称",
    persona: "所用身份",
    time: "时间",
    run: "运行",
    ofRun: "它的全部条目",
    operations: "操作",
    command: "管理员的命令",
    changes: "更改",
    deleted: "已删除",
    more: (count: number) => `另有 ${formatNumber(count)} 项，可用 witmoot timeline --json 查看。`,
    extensions: "扩展字段",
    hashes: "哈希",
    hash: "本条目",
    prev: "上一条目",
    summary: "摘要",
    raw: "原始 JSON",
  },
);

export function EntryPanel({ seq, system, onClose }: { seq: string; system: string; onClose(): void }) {
  const read = useRoute<Shown>(withQuery(path`/api/ledger/${seq}`, { system }), {
    // An entry changes only by coming to be, or by losing its summary.
    follows: ({ seq: latest, extensions }) =>
      String(latest) === seq || !!(extensions?.redaction ?? extensions?.erasure),
  });
  return (
    <Panel title={t.entry(seq)} onClose={onClose}>
      <Loaded read={read}>{(entry) => <Details entry={entry} system={system} />}</Loaded>
    </Panel>
  );
}

function Details({ entry, system }: { entry: Shown; system: string }) {
  const { seq, caller, run, changes = [], changeCount = 0, extensions, hash, prev, summaryHash } = entry;
  const who = (
    <span className="row wrap">
      <Who name={caller.identity} />
      <Badge tone={caller.authenticated ? "success" : "neutral"}>{caller.authenticated ? t.proved : t.claimed}</Badge>
    </span>
  );
  const runLinks = run && (
    <span className="row wrap">
      <Link href={path`/runs/${run}`} className="mono">
        {run}
      </Link>
      <Link href={withQuery(`/ledger/${seq}`, { run, system })}>{t.ofRun}</Link>
    </span>
  );
  const before = <code>{prev}</code>;
  return (
    <>
      <p className="plain-text">
        <Summary entry={entry} />
      </p>
      <Facts
        facts={[
          [t.caller, who],
          [t.persona, entry.persona],
          [t.time, <Time at={entry.time} exact />],
          [t.run, runLinks],
        ]}
      />
      <Section title={t.operations}>
        <ul className="list ledger-parts">
          {entry.operations.map(({ name, component }, index) => (
            <li key={index}>
              {component ? <Link href={path`/catalog/${name}`}>{name}</Link> : name}
              <small>{component ? <code>{component}</code> : t.command}</small>
            </li>
          ))}
        </ul>
      </Section>
      {changes.length > 0 && (
        <Section title={t.changes}>
          <ul className="list ledger-parts">
            {changes.map(({ collection, key, hash, deleted }, index) => (
              <li key={index}>
                <strong>{collection}</strong> {deleted && <Badge tone="danger">{t.deleted}</Badge>}
                <div>{key}</div>
                <small>
                  <code>{hash}</code>
                </small>
              </li>
            ))}
          </ul>
          {changeCount > changes.length && <small>{t.more(changeCount - changes.length)}</small>}
        </Section>
      )}
      {extensions && Object.keys(extensions).length > 0 && (
        <Section title={t.extensions}>
          <Json value={extensions} />
        </Section>
      )}
      {hash && (
        <Section title={t.hashes}>
          <Facts
            facts={[
              [t.hash, <code>{hash}</code>],
              [t.prev, seq > 1 ? <Link href={withQuery(`/ledger/${seq - 1}`, { system })}>{before}</Link> : before],
              [t.summary, <code>{summaryHash}</code>],
            ]}
          />
        </Section>
      )}
      <details>
        <summary>{t.raw}</summary>
        <Json value={entry} />
      </details>
    </>
  );
}
