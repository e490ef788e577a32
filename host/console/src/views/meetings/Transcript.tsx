import { Footprints, MessagesSquare, ScrollText } from "lucide-react";
import { memo, useState } from "react";
import { type FeedEvent, useFeed } from "../../api/feed";
import type { Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Button, IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Failure, Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Time } from "../../ui/Time";
import { Run } from "../agents/Run";
import type { Meeting } from "./Floor";
import "./meetings.css";

type Turn = Result<typeof tb.meeting.transcript>["turns"][number];

type MeetingEvent =
  | FeedEvent<"turn", Turn>
  | FeedEvent<"speaking", { speaker: string; runId: string }>
  | FeedEvent<"minutes", { text: string }>
  | FeedEvent<"status">;

const t = words(
  {
    none: "Nothing has been said yet",
    how: "Open with a question. Everyone answers once, in order, and then it is your turn again.",
    earlier: "Show earlier turns",
    round: (round: number) => `Round ${round}`,
    minutes: "Minutes",
    stopped: "Stopped by the host",
    steps: (speaker: string) => `Show the steps of ${speaker}`,
  },
  {
    none: "还没有人发言",
    how: "先提一个问题。每位参会者依次回答一次，然后再轮到你。",
    earlier: "显示更早的发言",
    round: (round) => `第 ${round} 轮`,
    minutes: "会议纪要",
    stopped: "已被主持人停止",
    steps: (speaker) => `显示 ${speaker} 的步骤`,
  },
);

const PAGE_TURNS = 50;

export function Transcript({ meeting: { id, status, error } }: { meeting: Meeting }) {
  const [feed, [shown, setShown]] = [useFeed<MeetingEvent>("meeting", id), useState(PAGE_TURNS)];
  const said = feed.data?.filter((event) => event.kind === "turn" || event.kind === "minutes") ?? [];
  const last = feed.data?.at(-1);
  return (
    <Loaded read={feed}>
      {() => (
        <>
          {said.length === 0 && (
            <Empty icon={MessagesSquare} title={t.none}>
              {t.how}
            </Empty>
          )}
          {said.length > shown && (
            <Button kind="quiet" onClick={() => setShown(shown + PAGE_TURNS)}>
              {t.earlier}
            </Button>
          )}
          {said
            .slice(-shown)
            .map(({ kind, number, data }) =>
              kind === "turn" ? <Said key={number} turn={data} /> : <Minutes key={number} text={data.text} />,
            )}
          {last?.kind === "speaking" && (
            <article key={last.data.runId} className="chat-turn">
              <header className="row">
                <Who name={status === "writing-minutes" ? t.minutes : last.data.speaker} />
              </header>
              <Run runId={last.data.runId} />
            </article>
          )}
          {error &&
            (error.code === "stopped" ? <p className="meetings-rule">{t.stopped}</p> : <Failure error={error} />)}
        </>
      )}
    </Loaded>
  );
}

const Said = memo(function Said({ turn: { seat, speaker, round, runId, text, error, at } }: { turn: Turn }) {
  const [showsSteps, setShowsSteps] = useState(false);
  // Redaction takes a turn's seat, and leaves its run.
  if (!seat && !runId) {
    return (
      <>
        <p className="meetings-rule">{t.round(round)}</p>
        <p className="chat-said plain-text" title={speaker}>
          {text}
        </p>
      </>
    );
  }
  return (
    <article className="chat-turn meetings-turn">
      <header className="row">
        <Who name={speaker} />
        <small className="grow">
          <Time at={at} />
        </small>
        {runId && (
          <IconButton
            icon={Footprints}
            label={t.steps(speaker)}
            aria-pressed={showsSteps}
            onClick={() => setShowsSteps(!showsSteps)}
          />
        )}
      </header>
      {showsSteps && runId ? (
        <Run runId={runId} />
      ) : error ? (
        <Failure error={error} />
      ) : (
        <div className="chat-reply">
          <Markdown>{text ?? ""}</Markdown>
        </div>
      )}
    </article>
  );
});

function Minutes({ text }: { text: string }) {
  return (
    <section className="card meetings-minutes" aria-label={t.minutes}>
      <h2 className="row">
        <ScrollText aria-hidden />
        {t.minutes}
      </h2>
      <Markdown>{text}</Markdown>
    </section>
  );
}
