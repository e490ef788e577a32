import type { ReactNode } from "react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Loaded, More } from "../../ui/Loaded";
import { Chat, type ChatProps } from "./Chat";
import { changing } from "./reads";
import { Exchange } from "./Run";

const t = words({ answer: "Answer the question" }, { answer: "回答问题" });

const PAGE_RUNS = 10;

interface Props extends Pick<ChatProps, "label" | "message" | "workspace" | "onSend"> {
  /** Null until the first message has made one. */
  id: string | null;
  empty: ReactNode;
}

/** A talk with one agent. While it has a question, what is typed answers that. */
export function Conversation({ id, empty, label, onSend, ...chat }: Props) {
  const filter = id === null ? null : { conversation: id, limit: PAGE_RUNS };
  const pages = usePages(tb.agent.run.list, filter, nextPage, changing("runs"));
  const runs = pages.data?.pages.flatMap((page) => page.runs) ?? [];
  const open = runs.filter(({ endedAt }) => !endedAt);
  const question = open.find(({ question }) => question)?.question;

  // Newest first, or stopping one would start the next that is queued.
  async function stop() {
    for (const { runId } of open) await tb.agent.stop({ runId });
  }

  return (
    <Chat
      {...chat}
      label={question ? t.answer : label}
      onSend={question ? (answer) => tb.agent.answer({ runId: question.runId, answer }) : onSend}
      onStop={open.length > 0 ? stop : undefined}
    >
      <More pages={pages} />
      {id === null ? (
        empty
      ) : (
        <Loaded read={pages}>
          {() =>
            runs.length === 0 ? empty : runs.toReversed().map((run) => <Exchange key={run.runId} report={run} />)
          }
        </Loaded>
      )}
    </Chat>
  );
}
