import { ArchiveRestore, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { ConfirmButton } from "../../ui/Form";
import { Time } from "../../ui/Time";
import { type Entry, type Hit, KEY_PARTS, keyNames, stateNames } from "./terms";

const t = words(
  {
    when: "Comes back for",
    working: "Working memory",
    restore: "Restore",
    forget: "Forget",
    question: "This erases every version of the memory's text, for good. Only its owner can do so.",
  },
  {
    when: "适用场景",
    working: "工作记忆",
    restore: "恢复",
    forget: "遗忘",
    question: "这会永久抹去这条记忆所有版本的内容。只有它的所有者可以这样做。",
  },
);

/** The text index matches a word's other forms too. They mostly differ in these endings. */
const ENDING = /(?<=[a-z]{3})(ies|ing|ed|es|[sey])$/;

function Marked({ text, words }: { text: string; words: string[] }) {
  if (words.length === 0) return text;
  const patterns = words.map((word) => {
    const stem = word.replace(ENDING, "").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return /^[a-z]/.test(word) ? `\\b${stem}(?:[a-z]?(?:ies|ing|ed|es)|[sey])?\\b` : stem;
  });
  const pieces = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return pieces.map((piece, index) =>
    index % 2 ? (
      <mark key={index} className="memory-mark">
        {piece}
      </mark>
    ) : (
      piece
    ),
  );
}

interface Props {
  memory: Entry | Hit;
  /** The query's words that it has. */
  marked?: string[];
  isReadOnly: boolean;
  children?: ReactNode;
}

export function MemoryCard({ memory, marked = [], isReadOnly, children }: Props) {
  const { id, value, query, key, tags, state, tier } = memory;
  const restoring = useAction(() => tb.memory.restore({ id }));
  return (
    <article className="card memory-card">
      <div className="stack tight">
        <p className="plain-text memory-value" tabIndex={value.length > 300 ? 0 : undefined}>
          <Marked text={value} words={marked} />
        </p>
        {query && (
          <p className="muted clamp">
            {t.when}: <Marked text={query} words={marked} />
          </p>
        )}
        <div className="row memory-foot">
          <div className="row wrap grow muted">
            <Who name={memory.author} />
            <Time at={memory.at} />
            {state !== "active" && <Badge tone="warning">{stateNames[state]}</Badge>}
            {tier === "working" && <Badge tone="violet">{t.working}</Badge>}
            {KEY_PARTS.map(
              (part) =>
                key[part] != null && (
                  <Badge key={part} tone="teal">
                    {keyNames[part]}: {key[part]}
                  </Badge>
                ),
            )}
            {tags.map((tag) => (
              <Badge key={tag}>{tag}</Badge>
            ))}
          </div>
          {!isReadOnly && state !== "active" && (
            <IconButton icon={ArchiveRestore} label={t.restore} needs="change" onClick={() => restoring.mutate()} />
          )}
          {!isReadOnly && (
            <ConfirmButton
              icon={Trash2}
              label={t.forget}
              question={t.question}
              onConfirm={() => tb.memory.forget({ id })}
            />
          )}
        </div>
      </div>
      {children}
    </article>
  );
}
