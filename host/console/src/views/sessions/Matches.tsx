import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { useSettled } from "../../ui/hooks";
import { Loaded, More } from "../../ui/Loaded";
import { Panel } from "../../ui/Page";
import { Glyph } from "./Cards";
import { concerns, labelOf, type Located } from "./model";

const t = words(
  { title: "Matches", none: "No thought of this session has that text.", yet: "None so far." },
  { title: "搜索结果", none: "本会话中没有包含该文字的思考。", yet: "暂未找到。" },
);

const BEFORE_CHARS = 40;
const AFTER_CHARS = 200;

interface Props {
  sessionId: string;
  query: string;
  onSelect(id: string): void;
  onClose(): void;
}

export function Matches({ sessionId, query, onSelect, onClose }: Props) {
  const text = useSettled(query);
  const number = Number(/^#(\d{1,9})$/.exec(text.trim())?.[1]);
  const read = usePages(
    tb.thought.session.query,
    { sessionId, limit: 30, ...(number ? { start: number, end: number } : { contains: text }) },
    nextPage,
    { follows: concerns(sessionId), keepsLast: true },
  );
  const thoughts = read.data?.pages.flatMap(({ thoughts }) => thoughts) ?? [];
  return (
    <Panel title={t.title} onClose={onClose}>
      <Loaded read={read}>
        {() => (
          <div className="list">
            {thoughts.map((thought) => (
              <button key={thought.id} onClick={() => onSelect(thought.id)}>
                <Match thought={thought} query={text} where={thought.author} />
              </button>
            ))}
            {thoughts.length === 0 && <p className="muted">{read.hasNextPage ? t.yet : t.none}</p>}
          </div>
        )}
      </Loaded>
      <More pages={read} />
    </Panel>
  );
}

/** A thought's text from just before the query, which is marked. */
export function Match({ thought, query, where }: { thought: Located["thought"]; query: string; where?: string }) {
  const { content } = thought;
  const at = content.toLowerCase().indexOf(query.toLowerCase());
  const [start, end] = at < 0 ? [0, 0] : [at, at + query.length];
  const from = Math.max(0, start - BEFORE_CHARS);
  return (
    <span className="stack tight">
      <small className="row">
        <Glyph type={thought.thoughtType} />
        <span className="truncate">
          {labelOf(thought)} · {where}
        </span>
      </small>
      <span className="clamp">
        {from > 0 && "…"}
        {content.slice(from, start)}
        {end > start && <mark className="sessions-mark">{content.slice(start, end)}</mark>}
        {content.slice(end, end + AFTER_CHARS)}
      </span>
    </span>
  );
}
