import { History } from "lucide-react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Time } from "../../ui/Time";
import { StatusBadge } from "./looks";

const t = words(
  { none: "It has not run yet", next: "Press Run, or give it a schedule." },
  { none: "还没有运行过", next: "点击“运行”，或为它设置定时任务。" },
);

export function RunList({ workflow }: { workflow: string }) {
  const pages = usePages(tb.workflow.run.list, { workflow }, nextPage);
  return (
    <Loaded read={pages}>
      {(listing) => {
        const runs = listing.pages.flatMap((page) => page.runs);
        return runs.length === 0 ? (
          <Empty icon={History} title={t.none}>
            {t.next}
          </Empty>
        ) : (
          <>
            <div className="list">
              {runs.map(({ runId, status, startedBy, createdAt }) => (
                <Link key={runId} href={path`/workflows/${workflow}/runs/${runId}`} className="row">
                  <StatusBadge status={status} />
                  <span className="grow muted">
                    <Who name={startedBy} />
                  </span>
                  <small>
                    <Time at={createdAt} />
                  </small>
                </Link>
              ))}
            </div>
            <More pages={pages} />
          </>
        );
      }}
    </Loaded>
  );
}
