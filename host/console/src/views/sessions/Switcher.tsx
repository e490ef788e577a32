// Finds a session: the most recent ones, or by the words of any thought.

import { useInfiniteQuery } from "@tanstack/react-query";
import { Layers } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { settings } from "../../api/reads";
import { type Args, call, nameOf, type Operation, type Result, tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { SearchBox, Select } from "../../ui/Field";
import { useSettled } from "../../ui/hooks";
import { Failure, Loaded, More } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { STATUSES, titleOf } from "./looks";
import { Match } from "./Matches";
import type { Session } from "./model";

const t = words(
  {
    sessions: "Sessions",
    search: "Search all sessions",
    status: "Status",
    any: "Not archived",
    thoughts: "Thoughts",
    count: (count: number) => counted(count, "thought"),
    none: "No session fits.",
  },
  {
    sessions: "会话",
    search: "搜索所有会话",
    status: "状态",
    any: "未归档",
    thoughts: "思考",
    count: (count: number) => `${formatNumber(count)} 条思考`,
    none: "没有符合条件的会话。",
  },
);

const PAGE = 20;

export function SwitchButton({ current }: { current?: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Layers} onClick={() => setOpen(true)}>
        {t.sessions}
      </Button>
      {isOpen && <Switcher current={current} onClose={() => setOpen(false)} />}
    </>
  );
}

function Switcher({ current, onClose }: { current?: string; onClose(): void }) {
  const [typed, setTyped] = useState("");
  const [status, setStatus] = useState<Session["status"] | "">("");
  const query = useSettled(typed.trim());
  const statuses = Object.entries(STATUSES).map(([value, { name }]) => [value as Session["status"], name] as const);
  const listed = useOffsetPages(tb.thought.session.list, { contains: query || null, status: status || null });
  const found = useOffsetPages(tb.thought.session.search, query ? { query } : null);
  const hits = query ? (found.data?.pages ?? []) : [];
  const titles = new Map(hits.flatMap(({ sessions }) => sessions).map((session) => [session.id, titleOf(session)]));
  const thoughts = hits.flatMap(({ thoughts }) => thoughts);
  return (
    <Dialog title={t.sessions} wide onClose={onClose}>
      <div className="row sessions-finder">
        <SearchBox label={t.search} value={typed} onChange={setTyped} />
        <Select label={t.status} value={status} options={[["", t.any], ...statuses]} onChange={setStatus} />
      </div>
      <Loaded read={listed}>
        {({ pages }) => (
          <div className="list">
            {[...new Map(pages.flatMap(({ sessions }) => sessions).map((it) => [it.id, it])).values()].map(
              (session) => (
                <Link
                  key={session.id}
                  href={path`/sessions/${session.id}`}
                  className="row wrap"
                  aria-current={session.id === current}
                  onClick={onClose}
                >
                  <strong className="sessions-title truncate">{titleOf(session)}</strong>
                  <small>
                    {t.count(session.thoughtCount)} · <Time at={session.updatedAt} />
                  </small>
                  <Badge tone={STATUSES[session.status].tone}>{STATUSES[session.status].name}</Badge>
                </Link>
              ),
            )}
            {pages[0]?.sessions.length === 0 && thoughts.length === 0 && <p className="muted">{t.none}</p>}
          </div>
        )}
      </Loaded>
      <More pages={listed} />
      {query && found.error && <Failure error={found.error} />}
      {thoughts.length > 0 && (
        <Section title={t.thoughts}>
          <div className="list">
            {thoughts.map((thought, index) => (
              <Link key={index} href={path`/sessions/${thought.sessionId}?thought=${thought.id}`} onClick={onClose}>
                <Match thought={thought} query={query} where={titles.get(thought.sessionId)} />
              </Link>
            ))}
          </div>
          <More pages={found} />
        </Section>
      )}
    </Dialog>
  );
}

/** These two listings page by offset, and a page does not say which it is. */
function useOffsetPages<Op extends Operation>(operation: Op, args: Args<Op> | null) {
  return useInfiniteQuery({
    ...settings({ follows: ["thought"], keepsLast: true }),
    queryKey: [nameOf(operation), args, "offsets"],
    queryFn: ({ signal, pageParam: offset }) =>
      call<Result<Op> & { hasMore: boolean }>(nameOf(operation), Object.assign({ limit: PAGE, offset }, args), signal),
    initialPageParam: 0,
    getNextPageParam: (page, pages) => (page.hasMore ? pages.length * PAGE : null),
    enabled: args !== null,
  });
}
