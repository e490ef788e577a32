import { counted, formatNumber, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Time } from "../../ui/Time";
import { toneOf } from "../../ui/tone";
import type { Shown } from "./model";

const t = words(
  {
    records: (count: number) => counted(count, "record"),
    redacted: "The summary was erased.",
    partial: "Your token may see only part of this entry.",
  },
  {
    records: (count: number) => `${formatNumber(count)} 条记录`,
    redacted: "摘要已被抹去。",
    partial: "你的令牌只能查看此条目的一部分。",
  },
);

export function Summary({ entry: { partial, summary, changeCount = 0 } }: { entry: Shown }) {
  if (summary) return summary;
  return <span className="muted">{partial ? t.partial : summary === null ? t.redacted : t.records(changeCount)}</span>;
}

export function Row({ entry }: { entry: Shown }) {
  const [first, ...others] = entry.operations;
  return (
    <>
      <span className="ledger-seq mono">{entry.seq}</span>
      <span className="ledger-operation row">
        {first && <Badge tone={toneOf(first.name.split(".", 1).join())}>{first.name}</Badge>}
        {others.length > 0 && <small title={others.map(({ name }) => name).join(", ")}>+{others.length}</small>}
      </span>
      <span className="ledger-summary truncate">
        <Summary entry={entry} />
      </span>
      <Who name={entry.caller.identity} />
      <small>
        <Time at={entry.time} />
      </small>
    </>
  );
}
