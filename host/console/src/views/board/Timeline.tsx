import { History } from "lucide-react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { useMe } from "../../api/me";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Time } from "../../ui/Time";

const t = words(
  {
    empty: "Nothing has happened yet",
    howTo: "Every claim, change, message and review is listed here.",
    entry: "Its ledger entry",
  },
  { empty: "还没有动态", howTo: "每一次认领、改动、消息和评审都会列在这里。", entry: "对应的账本条目" },
);

/** The board's events, or one session's, newest first. */
export function Timeline({ session }: { session?: string }) {
  const [read, { boardOnly }] = [usePages(tb.board.timeline, { session, limit: 50 }, nextPage), useMe()];
  return (
    <Loaded read={read}>
      {({ pages }) =>
        pages[0]?.events.length ? (
          <>
            <ol className="list">
              {pages
                .flatMap((page) => page.events.toReversed())
                .map(({ seq, actor, summary, at, entry }) => (
                  <li key={seq} className="row wrap">
                    {!session && (
                      <span className="board-kind">
                        <Who name={actor} />
                      </span>
                    )}
                    <span className="board-subject board-summary">{summary}</span>
                    <small>
                      {boardOnly ? (
                        <Time at={at} />
                      ) : (
                        <Link href={path`/ledger/${entry}`} className="board-entry" title={t.entry}>
                          <Time at={at} />
                        </Link>
                      )}
                    </small>
                  </li>
                ))}
            </ol>
            <More pages={read} />
          </>
        ) : (
          <Empty icon={History} title={t.empty} command={'witmoot board note "Hello"'}>
            {t.howTo}
          </Empty>
        )
      }
    </Loaded>
  );
}
