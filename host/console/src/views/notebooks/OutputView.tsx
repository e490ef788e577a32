import { CircleCheck, CircleX } from "lucide-react";
import { formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Code, Json } from "../../ui/Code";
import { Time } from "../../ui/Time";
import type { Cell } from "./drafts";

export type Output = NonNullable<Cell["output"]>;

const t = words(
  {
    output: "Output",
    completed: "Completed",
    failed: "Failed",
    stale: "Stale",
    staleHint: "The cell, or one that it imports, has changed since this run.",
    truncated: "Cut short",
  },
  {
    output: "输出",
    completed: "已完成",
    failed: "失败",
    stale: "已过时",
    staleHint: "这次运行之后，该单元格或它导入的单元格有过修改。",
    truncated: "已截断",
  },
);

export function OutputView({ output }: { output: Output }) {
  const { status, stdout, stderr, value, error } = output;
  const duration = formatNumber(output.durationMs, { style: "unit", unit: "millisecond" });
  return (
    <div className="notebook-output" role="group" aria-label={t.output}>
      {stdout && <Code>{stdout}</Code>}
      {stderr && (
        <div data-tone="warning">
          <Code>{stderr}</Code>
        </div>
      )}
      {value != null && <Json value={value} />}
      {error && (
        <div data-tone="danger">
          <Code>{error.message}</Code>
        </div>
      )}
      <small className="row wrap">
        <Badge tone={status === "failed" ? "danger" : "success"} icon={status === "failed" ? CircleX : CircleCheck}>
          {t[status]}
        </Badge>
        {output.stale && (
          <Badge tone="warning" title={t.staleHint}>
            {t.stale}
          </Badge>
        )}
        {output.truncated && <Badge>{t.truncated}</Badge>}
        <span>
          {duration} · <bdi>{output.ranBy}</bdi> · <Time at={output.ranAt} />
        </span>
      </small>
    </div>
  );
}
