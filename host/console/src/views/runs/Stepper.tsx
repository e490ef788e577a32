import { ChevronLeft, ChevronRight, Timer } from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo, useRef } from "react";
import { formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { useParameter } from "../../ui/hooks";
import { Failure } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { deed, indented, look } from "./events";
import type { Outcome, RunEvent } from "./recording";

const t = words(
  {
    steps: "Steps",
    place: (step: string, all: string) => `Step ${step} of ${all}`,
    back: "Previous step",
    on: "Next step",
    timers: "Timers",
    whyTimers: "Also show the timers' clock readings and waits",
    go: "Go to a step",
    differs: "Differs",
    arguments: "Arguments",
    answer: "Answer",
    none: "The script was given no answer before the recording ended.",
  },
  {
    steps: "步骤",
    place: (step: string, all: string) => `第 ${step} 步，共 ${all} 步`,
    back: "上一步",
    on: "下一步",
    timers: "计时器",
    whyTimers: "同时显示计时器的读数和等待",
    go: "跳到某一步",
    differs: "不一致",
    arguments: "参数",
    answer: "返回",
    none: "记录结束前，脚本没有收到返回。",
  },
);

/** A run can have a hundred thousand steps, so only those near the chosen one are listed. */
const NEARBY = 60;
const LINE_CHARS = 200;

interface Props {
  events: RunEvent[];
  /** From 1. */
  step: number;
  differing?: number;
  onStep(step: number): void;
}

export function Stepper({ events, step, differing, onStep }: Props) {
  const [timers, setTimers] = useParameter("timers");
  const shown = useMemo(() => {
    const isTimer = (event: RunEvent) => event.type === "idle" || (event.type === "clock" && event.clock !== "wall");
    // A call that finished at once needs no second line.
    const isEcho = (event: RunEvent, index: number) => event.type === "finished" && event.step === index;
    return events.flatMap((event, index) =>
      isEcho(event, index) || (isTimer(event) && !timers) ? [] : [{ event, number: index + 1 }],
    );
  }, [events, timers]);
  const place = Math.max(
    shown.findLastIndex(({ number }) => number <= step),
    0,
  );
  const current = shown[place];
  const list = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const [frame, row] = [list.current, list.current?.querySelector<HTMLElement>("[aria-current=step]")];
    if (!frame || !row) return;
    // Not `scrollIntoView`, which would move the page too.
    const lowest = row.offsetTop + row.offsetHeight - frame.clientHeight;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, lowest), row.offsetTop);
    if (frame.contains(document.activeElement)) row.focus({ preventScroll: true });
  }, [current]);

  if (!current) return null;
  const go = (to: number) => onStep(shown[Math.min(Math.max(to, 0), shown.length - 1)]?.number ?? 1);
  function onKeyDown(event: KeyboardEvent) {
    const jumps = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
    if (!(event.key in jumps)) return;
    event.preventDefault();
    list.current?.focus({ preventScroll: true });
    go(place + jumps[event.key as keyof typeof jumps]);
  }
  const actions = (
    <>
      <Button
        kind="quiet"
        icon={Timer}
        title={t.whyTimers}
        aria-pressed={Boolean(timers)}
        onClick={() => setTimers(timers ? "" : "1")}
      >
        {t.timers}
      </Button>
      <IconButton icon={ChevronLeft} label={t.back} disabled={place === 0} onClick={() => go(place - 1)} />
      <IconButton
        icon={ChevronRight}
        label={t.on}
        disabled={place === shown.length - 1}
        onClick={() => go(place + 1)}
      />
    </>
  );
  return (
    <div className="stack">
      <Section title={t.steps} actions={actions}>
        {shown.length > NEARBY && (
          <input
            type="range"
            aria-label={t.go}
            max={shown.length - 1}
            value={place}
            onChange={({ target }) => go(target.valueAsNumber)}
          />
        )}
        <div ref={list} className="list runs-steps" tabIndex={-1} onKeyDown={onKeyDown}>
          {shown.slice(Math.max(place - NEARBY, 0), place + NEARBY + 1).map(({ event, number }) => {
            const { icon: Icon, tone, title, text } = look(event);
            const failure = "outcome" in event && event.outcome?.failure;
            const isCurrent = number === current.number;
            return (
              <button
                key={number}
                type="button"
                data-tone={tone}
                aria-current={isCurrent && "step"}
                tabIndex={isCurrent ? 0 : -1}
                onClick={() => onStep(number)}
              >
                <span className="runs-number">{number}</span>
                <Icon aria-hidden />
                <strong className="truncate">{title}</strong>
                <span className="grow truncate muted mono">{text.slice(0, LINE_CHARS)}</span>
                {failure && <Badge tone="warning">{failure.code}</Badge>}
                {number === differing && <Badge tone="danger">{t.differs}</Badge>}
              </button>
            );
          })}
        </div>
      </Section>
      <section className="card" aria-label={t.place(formatNumber(current.number), formatNumber(events.length))}>
        <header className="row">
          <h3 className="grow truncate">{look(current.event).title}</h3>
          <small className="muted">{t.place(formatNumber(current.number), formatNumber(events.length))}</small>
        </header>
        <Step key={current.number} event={current.event} events={events} />
      </section>
    </div>
  );
}

function Step({ event, events }: { event: RunEvent; events: RunEvent[] }) {
  const asked = event.type === "finished" ? events[event.step - 1] : event;
  if (asked?.type === "call" || asked?.type === "batch") {
    return (
      <>
        <small className="muted">
          {asked !== event && `${look(asked).title} · `}
          {t.arguments}
        </small>
        <Code>{deed(asked)}</Code>
        <small className="muted">{t.answer}</small>
        <Answer outcome={asked.outcome} />
      </>
    );
  }
  return (
    <>
      <Code>{deed(event)}</Code>
      {event.type === "catalog" && <Code>{indented(event.answer ?? "null")}</Code>}
    </>
  );
}

function Answer({ outcome }: { outcome: Outcome | null }) {
  if (!outcome) return <p>{t.none}</p>;
  const { result, results, failure } = outcome;
  if (!failure) return <Code>{indented(result ?? `[${results?.join(",")}]`)}</Code>;
  return (
    <>
      <Failure error={{ message: `${failure.code}: ${failure.message}` }} />
      {failure.payload && <Code>{indented(failure.payload)}</Code>}
    </>
  );
}
