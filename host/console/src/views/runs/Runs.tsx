import { useInfiniteQuery } from "@tanstack/react-query";
import { History, Lock } from "lucide-react";
import { Link } from "wouter";
import { get, path } from "../../api/http";
import { useMay } from "../../api/me";
import { settings } from "../../api/reads";
import { counted, formatNumber, words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Marks } from "./Marks";
import type { Listing } from "./recording";
import { Run } from "./Run";
import "./runs.css";

const t = words(
  {
    title: "Runs",
    about: "Scripts that wrote or reached outside. Each can be stepped through and replayed.",
    none: "No run has been recorded",
    how: "Every script that writes or reaches outside leaves a recording. Try this one:",
    closed: "Only the operator can read recordings",
    why: "A recording holds everything that its caller saw. Open the sign-in link that `witmoot serve` printed.",
    calls: (count: number) => counted(count, "call"),
  },
  {
    title: "运行记录",
    about: "写入过数据或访问过外部的脚本，都可以逐步查看并重放。",
    none: "还没有运行记录",
    how: "脚本只要写入数据或访问外部，就会留下记录。试试这个：",
    closed: "只有管理员可以查看运行记录",
    why: "记录中包含调用者看到的全部内容。请打开 `witmoot serve` 输出的登录链接。",
    calls: (count: number) => `${formatNumber(count)} 次调用`,
  },
);

/** A recording is kept when its script ends, which can be long after the script's last entry. */
const LOOK_EVERY_MS = 4000;

export default function Runs({ parts: [id] }: PageProps) {
  if (!useMay("operate")) {
    return (
      <Page title={t.title}>
        <Empty icon={Lock} title={t.closed}>
          {t.why}
        </Empty>
      </Page>
    );
  }
  return id ? <Run key={id} id={id} /> : <List />;
}

function List() {
  const pages = useInfiniteQuery({
    queryKey: ["/api/runs"],
    queryFn: ({ signal, pageParam }) =>
      get<{ runs: Listing[]; next: number | null }>(
        pageParam ? path`/api/runs?before=${pageParam}` : "/api/runs",
        signal,
      ),
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    ...settings({ follows: () => true, everyMs: LOOK_EVERY_MS }),
  });
  return (
    <Page title={t.title} about={t.about}>
      <Loaded read={pages}>
        {(data) => {
          const runs = data.pages.flatMap((page) => page.runs);
          return runs.length === 0 ? (
            <Empty icon={History} title={t.none} command={`witmoot exec -e 'tb.thought.forward({ content: "Hello" })'`}>
              {t.how}
            </Empty>
          ) : (
            <div className="stack">
              <div className="list">
                {runs.map((run) => (
                  <Row key={run.id} run={run} />
                ))}
              </div>
              <More pages={pages} />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Row({ run }: { run: Listing }) {
  return (
    <Link href={path`/runs/${run.id}`} className="runs-row">
      <span className="mono">{run.id}</span>
      <strong className="truncate">{run.persona ?? run.caller.identity}</strong>
      <span className="row">
        <Marks run={run} />
        <span className="truncate">{run.operations.join(", ")}</span>
      </span>
      <span className="muted">
        {t.calls(run.calls)} · <Time at={run.time} />
      </span>
    </Link>
  );
}
