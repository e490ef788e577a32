import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import type { Listing } from "./recording";

const t = words(
  { failed: "Failed", incomplete: "Incomplete", erased: "Erased", private: "Not kept" },
  { failed: "失败", incomplete: "不完整", erased: "已清除", private: "未保存" },
);

/** What is out of the ordinary about a run or its recording. */
export function Marks({ run: { hasFailed, state } }: { run: Listing }) {
  return (
    <>
      {hasFailed && <Badge tone="danger">{t.failed}</Badge>}
      {state !== "complete" && <Badge tone={state === "incomplete" ? "warning" : "neutral"}>{t[state]}</Badge>}
    </>
  );
}
