// Whether the store verifies, and what the host has signed of it.

import { PenLine, ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/action";
import { ApiError, post } from "../../api/http";
import { useRoute } from "../../api/reads";
import { counted, formatNumber, words } from "../../language";
import { Button } from "../../ui/Button";
import { Loaded } from "../../ui/Loaded";
import { Facts } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { Time } from "../../ui/Time";
import { freshness, type Standing, type Verdict, withQuery } from "./model";

const t = words(
  {
    verification: "Verification",
    verify: "Verify now",
    unknown: "Not verified yet",
    intact: "The store verifies",
    broken: "The store does not verify",
    checked: ({ entries, records }: Verdict) =>
      `${counted(entries, "entry", "entries")} and ${counted(records, "record")}, checked`,
    since: (count: number) => `${counted(count, "entry", "entries")} written since.`,
    brokenAt: (seq: number) => `The first fault is at entry ${seq}`,
    signature: "Signature",
    signed: (seq: number, of: number) => `Signed up to entry ${formatNumber(seq)} of ${formatNumber(of)}`,
    unsigned: "No checkpoint vouches for this chain",
    checkpoint: "This host's checkpoint",
    key: "Ed25519 key",
    hash: "Entry's hash",
    store: "Store",
  },
  {
    verification: "校验",
    verify: "立即校验",
    unknown: "尚未校验",
    intact: "存储通过校验",
    broken: "存储未通过校验",
    checked: ({ entries, records }: Verdict) =>
      `${formatNumber(entries)} 个条目、${formatNumber(records)} 条记录，校验于`,
    since: (count: number) => `此后又写入了 ${formatNumber(count)} 个条目。`,
    brokenAt: (seq: number) => `第一处问题在条目 ${seq}`,
    signature: "签名",
    signed: (seq: number, of: number) => `已签名至第 ${formatNumber(seq)} 条，共 ${formatNumber(of)} 条`,
    unsigned: "没有检查点能为这条链作证",
    checkpoint: "本机的检查点",
    key: "Ed25519 公钥",
    hash: "条目哈希",
    store: "存储",
  },
);

/** The checkpoint follows a write by a quarter of a second, and makes no entry of its own. */
const CHECKPOINT_LAG_MS = 1000;

export function Integrity({ system }: { system: string }) {
  const read = useRoute<Standing>(withQuery("/api/integrity", { system }), freshness(system));
  const { data, error, refetch, dataUpdatedAt } = read;
  const trails = !!data?.checkpoint && data.checkpoint.seq < data.entries;
  useEffect(() => {
    const timer = trails ? setTimeout(refetch, CHECKPOINT_LAG_MS) : undefined;
    return () => clearTimeout(timer);
  }, [trails, refetch, dataUpdatedAt]);

  if (error instanceof ApiError && error.status === 403) return <p className="muted">{error.message}</p>;
  return (
    <Loaded read={read}>
      {(standing) =>
        (standing.entries > 0 || standing.problem) && (
          <div className="ledger-standing">
            <Verification standing={standing} system={system} />
            <Signature standing={standing} />
          </div>
        )
      }
    </Loaded>
  );
}

function Verification({ standing: { verdict, entries, problem }, system }: { standing: Standing; system: string }) {
  const { mutate: verify, isPending } = useAction(() => post(withQuery("/api/integrity/verify", { system })));
  // A verdict from before the checkpoint was refuted is out of date.
  const isDue = verdict === null || (problem !== null && verdict.problems.length === 0);
  useEffect(() => {
    if (isDue) verify();
  }, [isDue, verify]);

  const [tone, Icon, title] = isDue
    ? ["neutral", ShieldQuestion, t.unknown]
    : verdict.problems.length > 0
      ? ["danger", ShieldAlert, t.broken]
      : ["success", ShieldCheck, t.intact];
  return (
    <section className="card" data-tone={tone} aria-label={t.verification}>
      <div className="row wrap">
        <Icon aria-hidden />
        <h2 className="grow" aria-live="polite">
          {title}
        </h2>
        <Button busy={isPending} onClick={() => verify()}>
          {t.verify}
        </Button>
      </div>
      {!isDue && (
        <>
          <p className="muted">
            {t.checked(verdict)} <Time at={verdict.at} />
            {entries > verdict.entries && verdict.problems.length === 0 && ` · ${t.since(entries - verdict.entries)}`}
          </p>
          {verdict.brokenAt !== null && (
            <Link href={withQuery(`/ledger/${verdict.brokenAt}`, { system })}>{t.brokenAt(verdict.brokenAt)}</Link>
          )}
          {verdict.problems.map((problem, index) => (
            <Prose key={index}>{problem}</Prose>
          ))}
        </>
      )}
    </section>
  );
}

function Signature({ standing: { checkpoint, entries, problem } }: { standing: Standing }) {
  return (
    <section className="card" data-tone={checkpoint ? "accent" : "danger"} aria-label={t.signature}>
      <div className="row">
        <PenLine aria-hidden />
        <h2>{checkpoint ? t.signed(checkpoint.seq, entries) : t.unsigned}</h2>
      </div>
      {problem && <Prose>{problem}</Prose>}
      {checkpoint && (
        <details>
          <summary className="muted">
            {t.checkpoint} · <code>{checkpoint.key.slice(0, 16)}…</code>
          </summary>
          <Facts
            facts={[
              [t.key, <code>{checkpoint.key}</code>],
              [t.hash, <code>{checkpoint.hash}</code>],
              [t.signature, <code>{checkpoint.signature}</code>],
              [t.store, <code>{checkpoint.store}</code>],
            ]}
          />
        </details>
      )}
    </section>
  );
}
