import { Link } from "wouter";
import { path } from "../../api/http";
import { type Entry, touches } from "../../api/ledger";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { titleOf } from "./looks";
import { concerns, type Session } from "./model";

const t = words(
  { newer: (title: string) => `Newer thoughts in “${title}”` },
  { newer: (title) => `“${title}”中有更新的思考` },
);

/** Says where the thinking has gone on, as a session that has gone quiet looks like an agent that has stopped. */
export function Elsewhere({ session }: { session: Session }) {
  const follows = (entry: Entry) => touches(entry, "thought") && !concerns(session.id)(entry);
  const latest = useRead(tb.thought.session.list, { limit: 3 }, { follows }).data?.sessions;
  const newer = latest?.find(({ thoughtCount, updatedAt }) => thoughtCount > 0 && updatedAt > session.updatedAt);
  if (!newer || newer.id === session.id) return null;
  return (
    <Link href={path`/sessions/${newer.id}`} className="truncate">
      {t.newer(titleOf(newer))}
    </Link>
  );
}
