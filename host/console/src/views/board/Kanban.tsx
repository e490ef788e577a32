import { SquareKanban } from "lucide-react";
import { useRef, useState } from "react";
import { useAction } from "../../api/action";
import { useMay } from "../../api/me";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { formatNumber, words } from "../../language";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { toast } from "../../ui/Toasts";
import { TaskCard } from "./TaskCard";
import { type Card, LAPSES, type Status, STATUSES, statusNames, statusTones } from "./terms";

const t = words(
  {
    empty: "No tasks yet",
    howTo: "An agent adds a task by claiming it, and it appears here at once.",
    none: "No tasks",
    noMatch: "No match",
    keys: "Drag a card to move it, or focus it and press Shift with ← or →.",
    moved: (number: number, column: string) => `Moved #${number} to ${column}`,
  },
  {
    empty: "还没有任务",
    howTo: "智能体认领任务后，任务会立即显示在这里。",
    none: "没有任务",
    noMatch: "没有匹配项",
    keys: "拖动卡片即可移动；也可以选中卡片后按 Shift 加 ← 或 →。",
    moved: (number: number, column: string) => `已将 #${number} 移到“${column}”`,
  },
);

const PAGE = 25;

interface Props {
  filter: string;
  selected: string;
  onSelect(number: string): void;
}

const useColumn = (status: Status, text: string) =>
  usePages(tb.board.task.list, { status, text, newestFirst: true, limit: PAGE }, nextPage, {
    ...LAPSES,
    keepsLast: true,
  });

/** Columns are read one by one, so for a moment a task that has moved may be in two. */
function latestOfEach(cards: Card[]): Card[] {
  const latest = new Map<number, Card>();
  for (const card of cards) {
    if (card.task.updatedAt >= (latest.get(card.task.number)?.task.updatedAt ?? "")) latest.set(card.task.number, card);
  }
  return [...latest.values()].sort((a, b) => b.task.number - a.task.number);
}

export function Kanban({ filter, selected, onSelect }: Props) {
  const columns = {
    open: useColumn("open", filter),
    claimed: useColumn("claimed", filter),
    "in-progress": useColumn("in-progress", filter),
    blocked: useColumn("blocked", filter),
    done: useColumn("done", filter),
  };
  const [counts, mayMove] = [useRead(tb.board.task.counts, {}), useMay("change")];
  const [dragged, setDragged] = useState<Card>();
  const [target, setTarget] = useState<Status>();
  // The last card that was moved stays in sight, even if its new column's pages do not reach it.
  const [moved, setMoved] = useState<{ number: number; filter: string }>();
  const movedCard = useRead(tb.board.task.get, moved?.filter === filter ? { ref: `#${moved.number}` } : null, LAPSES);
  const focused = useRef<number>(null);

  const moving = useAction(async ({ number, status }: { number: number; status: Status }) => {
    await tb.board.task.setStatus({ ref: `#${number}`, status });
    setMoved({ number, filter });
    toast(t.moved(number, statusNames[status]));
  });
  function move({ task }: Card, status: Status | undefined) {
    if (status && status !== task.status) moving.mutate({ number: task.number, status });
  }
  function endDrag() {
    setDragged(undefined);
    setTarget(undefined);
  }

  const listed = STATUSES.flatMap((status) => columns[status].data?.pages.flatMap((page) => page.cards) ?? []);
  const cards = latestOfEach(movedCard.data ? [...listed, movedCard.data] : listed);
  if (cards.length === 0 && counts.data?.every(({ count }) => count === 0)) {
    return (
      <Empty icon={SquareKanban} title={t.empty} command={'witmoot board claim first-task --title "Look around"'}>
        {t.howTo}
      </Empty>
    );
  }

  return (
    <>
      <div className="board-columns" tabIndex={0}>
        {STATUSES.map((status, place) => {
          const [pages, own] = [columns[status], cards.filter(({ task }) => task.status === status)];
          const count = filter ? own.length : counts.data?.find((column) => column.status === status)?.count;
          return (
            <section
              key={status}
              className="board-column"
              aria-label={statusNames[status]}
              data-target={target === status}
              onDragOver={(event) => {
                if (!dragged) return;
                event.preventDefault();
                setTarget(status);
              }}
              onDrop={(event) => {
                event.preventDefault();
                if (dragged) move(dragged, status);
                endDrag();
              }}
            >
              <header className="row">
                <span className="board-dot" data-tone={statusTones[status]} />
                <h2>{statusNames[status]}</h2>
                {count !== undefined && (
                  <span className="count">
                    {formatNumber(Number(count))}
                    {filter && pages.hasNextPage && "+"}
                  </span>
                )}
              </header>
              <div className="board-cards">
                <Loaded read={pages}>
                  {() =>
                    own.length === 0 &&
                    !pages.hasNextPage && <small className="board-none">{filter ? t.noMatch : t.none}</small>
                  }
                </Loaded>
                {own.map((card) => (
                  <TaskCard
                    key={card.task.number}
                    card={card}
                    // A card that changes columns is made anew, and would lose the focus.
                    ref={(element) => {
                      const isAdrift = document.activeElement === document.body;
                      if (isAdrift && focused.current === card.task.number) element?.focus();
                    }}
                    aria-current={selected === String(card.task.number)}
                    aria-keyshortcuts={mayMove ? "Shift+ArrowLeft Shift+ArrowRight" : undefined}
                    draggable={mayMove}
                    onFocus={() => (focused.current = card.task.number)}
                    onBlur={({ currentTarget }) =>
                      queueMicrotask(() => {
                        if (currentTarget.isConnected && focused.current === card.task.number) focused.current = null;
                      })
                    }
                    onClick={() => onSelect(String(card.task.number))}
                    onDragStart={({ dataTransfer }) => {
                      dataTransfer.setData("text/plain", `#${card.task.number}`);
                      setDragged(card);
                    }}
                    onDragEnd={endDrag}
                    onKeyDown={(event) => {
                      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
                      if (!step || !event.shiftKey || !mayMove) return;
                      event.preventDefault();
                      move(card, STATUSES[place + step]);
                    }}
                  />
                ))}
                <More pages={pages} />
              </div>
            </section>
          );
        })}
      </div>
      {mayMove && <small className="board-keys">{t.keys}</small>}
    </>
  );
}
