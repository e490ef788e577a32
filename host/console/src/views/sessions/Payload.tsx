// A thought's payloads. Imports and redactions can leave any shape, so nothing here relies on one.

import { Circle, CircleCheck } from "lucide-react";
import { words } from "../../language";
import { Json } from "../../ui/Code";
import { Facts } from "../../ui/Page";

const NAMES = new Map(
  Object.entries({
    confidence: words("Confidence", "把握"),
    options: words("Options", "选项"),
    actionResult: words("Action", "行动"),
    success: words("Succeeded", "成功"),
    reversible: words("Reversible", "可撤销"),
    tool: words("Tool", "工具"),
    toolName: words("Tool", "工具"),
    target: words("Target", "对象"),
    sideEffects: words("Side effects", "副作用"),
    beliefs: words("Beliefs", "认知"),
    entities: words("Entities", "实体"),
    name: words("Name", "名称"),
    state: words("State", "状态"),
    constraints: words("Constraints", "约束"),
    risks: words("Risks", "风险"),
    assumptionChange: words("Assumption", "假设"),
    text: words("Text", "内容"),
    oldStatus: words("Was", "原状态"),
    newStatus: words("Now", "现状态"),
    trigger: words("Trigger", "起因"),
    downstream: words("Relied on by", "受影响的思考"),
    contextData: words("Context", "上下文"),
    progressData: words("Progress", "进展"),
    task: words("Task", "任务"),
    status: words("Status", "状态"),
    note: words("Note", "备注"),
    receiptData: words("Receipt", "回执"),
    match: words("As expected", "符合预期"),
    expected: words("Expected", "预期"),
    actual: words("Actual", "实际"),
    residual: words("Difference", "差异"),
    durationMs: words("Milliseconds", "毫秒"),
    agentId: words("Agent's id", "智能体 ID"),
    agentName: words("Agent", "智能体"),
    model: words("Model", "模型"),
  }),
);

const ENUM_FIELDS = new Set(["confidence", "reversible", "oldStatus", "newStatus", "status"]);
const CASES = new Map(
  Object.entries({
    high: words("High", "高"),
    medium: words("Medium", "中"),
    low: words("Low", "低"),
    yes: words("Yes", "是"),
    no: words("No", "否"),
    partial: words("Partly", "部分"),
    believed: words("Believed", "相信"),
    uncertain: words("Uncertain", "不确定"),
    refuted: words("Refuted", "已推翻"),
    pending: words("Pending", "待办"),
    in_progress: words("In progress", "进行中"),
    done: words("Done", "已完成"),
    blocked: words("Blocked", "受阻"),
  }),
);

/** What is deeper or longer than this reads better as JSON. */
const MOST_DEPTH = 3;
const MOST_ITEMS = 50;

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

export function Payload({ value, name = "", depth = 0 }: { value: unknown; name?: string; depth?: number }) {
  if (typeof value === "boolean") return CASES.get(value ? "yes" : "no");
  if (!isRecord(value)) return (ENUM_FIELDS.has(name) && CASES.get(String(value))) || String(value);
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  if (depth > MOST_DEPTH || fields.length > MOST_ITEMS) return <Json value={value} />;
  if (Array.isArray(value)) {
    const items = value.map((item, index) =>
      name === "options" && isRecord(item) ? (
        <Option key={index} option={item} />
      ) : (
        <div key={index}>
          <Payload value={item} depth={depth + 1} />
        </div>
      ),
    );
    return <div className="stack tight">{items}</div>;
  }
  const shown = ([name, field]: [string, unknown]) => <Payload value={field} name={name} depth={depth + 1} />;
  const isBlock = ([, field]: [string, unknown]) => isRecord(field) && depth === 0;
  return (
    <>
      <Facts facts={fields.filter((it) => !isBlock(it)).map((it) => [NAMES.get(it[0]) ?? it[0], shown(it)])} />
      {fields.filter(isBlock).map((it) => (
        <div key={it[0]} className="sessions-payload" role="group" aria-label={NAMES.get(it[0]) ?? it[0]}>
          <small>{NAMES.get(it[0]) ?? it[0]}</small>
          {shown(it)}
        </div>
      ))}
    </>
  );
}

function Option({ option: { label, reason, selected } }: { option: Record<string, unknown> }) {
  return (
    <div className="sessions-option" data-tone={selected ? "success" : "neutral"}>
      {selected ? <CircleCheck role="img" aria-label={words("Chosen", "已选")} /> : <Circle aria-hidden />}
      <strong>{typeof label === "string" && label}</strong>
      <small>{typeof reason === "string" && reason}</small>
    </div>
  );
}
