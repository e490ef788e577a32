import { CircleAlert, CircleCheck, Scissors } from "lucide-react";
import { counted, formatNumber, words } from "../../language";
import { Code } from "../../ui/Code";
import { deed, look } from "./events";
import type { Replayed, RunEvent } from "./recording";

const t = words(
  {
    identical: ({ calls, lines }: Replayed) =>
      `Identical: ${counted(calls, "call")}, ${counted(lines, "log line")} and the ending are as recorded.`,
    incomplete: ({ calls }: Replayed) =>
      `No difference in the first ${counted(calls, "call")}. The recording reached its size limit there, so the rest cannot be checked.`,
    different: ({ difference }: Replayed) => `The first difference is at step ${difference?.step}.`,
    recorded: "Recorded",
    replayed: "Replayed",
    logs: "What the replay logged",
    ended: "How it ended",
    masked: "A secret was taken out of the recording, which may be the cause.",
    engine: "The run was recorded with another version of the script engine, which may be the cause.",
  },
  {
    identical: ({ calls, lines }: Replayed) =>
      `完全一致：${formatNumber(calls)} 次调用、${formatNumber(lines)} 行日志和最终结果都与记录相同。`,
    incomplete: ({ calls }: Replayed) =>
      `前 ${formatNumber(calls)} 次调用没有差异。记录在此达到大小上限，其余部分无法核对。`,
    different: ({ difference }: Replayed) => `第一处差异在第 ${difference?.step} 步。`,
    recorded: "记录",
    replayed: "重放",
    logs: "重放时的日志",
    ended: "重放的结局",
    masked: "记录中隐去了密钥，这可能是差异的原因。",
    engine: "记录时使用的是另一个版本的脚本引擎，这可能是差异的原因。",
  },
);

const LOOKS = {
  identical: { tone: "success", Icon: CircleCheck },
  incomplete: { tone: "warning", Icon: Scissors },
  different: { tone: "danger", Icon: CircleAlert },
};
/** Of each side, before the place where they part and after it. */
const CONTEXT_CHARS = 1500;

export function Verdict({ replayed }: { replayed: Replayed }) {
  const { verdict, difference, logs, ending, isMasked, hasOtherEngine } = replayed;
  const { tone, Icon } = LOOKS[verdict];
  return (
    <>
      <div className="notice" data-tone={tone} role="status">
        <Icon aria-hidden />
        <span className="grow">
          {[t[verdict](replayed), difference && isMasked && t.masked, difference && hasOtherEngine && t.engine]
            .filter(Boolean)
            .join(" ")}
        </span>
      </div>
      {difference && (
        <div className="runs-sides">
          <Side name={t.recorded} tone="success" event={difference.recorded} other={difference.replayed} />
          <Side name={t.replayed} tone="danger" event={difference.replayed} other={difference.recorded} />
        </div>
      )}
      {difference && logs.length > 0 && (
        <div className="stack tight">
          <small className="muted">{t.logs}</small>
          <Code>{logs.join("\n")}</Code>
        </div>
      )}
      {difference && ending.type !== "stopped" && ending.type !== difference.replayed.type && (
        <div className="stack tight">
          <small className="muted">{t.ended}</small>
          <Code>{deed(ending)}</Code>
        </div>
      )}
    </>
  );
}

/** Marks what lies between the start and the end that the two have in common. */
function Side({ name, tone, event, other }: { name: string; tone: string; event: RunEvent; other: RunEvent }) {
  const [text, against] = [deed(event), deed(other)];
  const most = Math.min(text.length, against.length);
  let [start, end] = [0, 0];
  while (start < most && text[start] === against[start]) start++;
  while (end < most - start && text.at(-1 - end) === against.at(-1 - end)) end++;
  const cut = (part: string) => (part.length > CONTEXT_CHARS ? `${part.slice(0, CONTEXT_CHARS)}…` : part);
  return (
    <figure className="stack tight" data-tone={tone}>
      <figcaption className="truncate">
        <span className="muted">{name}</span> <strong>{look(event).title}</strong>
      </figcaption>
      <div className="code">
        <pre>
          {start > CONTEXT_CHARS && "…"}
          {text.slice(Math.max(start - CONTEXT_CHARS, 0), start)}
          <mark>{cut(text.slice(start, text.length - end))}</mark>
          {cut(text.slice(text.length - end))}
        </pre>
      </div>
    </figure>
  );
}
