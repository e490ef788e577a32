import { ChevronLeft, ChevronRight, ScrollText, X } from "lucide-react";
import { Link, useLocation, useSearch } from "wouter";
import { useMe } from "../../api/me";
import { useRoute } from "../../api/reads";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { SearchBox, Select } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { EntryPanel } from "./EntryPanel";
import { Integrity } from "./Integrity";
import { freshness, type Listing, withQuery } from "./model";
import { Row } from "./Row";
import { view } from "./view";
import "./ledger.css";

const t = words(
  {
    about: "Every change, in a chain of hashes",
    text: "Search summaries",
    caller: "Caller",
    operation: "Operation",
    after: "After entry",
    limit: "Entries to a page",
    each: (count: string) => `${count} to a page`,
    which: "Ledger",
    project: "This project",
    system: "The system",
    run: "One run",
    newest: "Newest",
    newer: "Newer",
    older: "Older",
    empty: "Nothing has been written yet",
    how: "Each change that an agent or a command makes becomes an entry here.",
    none: "No entry fits",
    loosen: "Loosen the filters to see more.",
    further: "None of the entries that were searched so far. Go on to the next page to search further.",
  },
  {
    about: "每一次更改，都在一条哈希链上",
    text: "搜索摘要",
    caller: "调用者",
    operation: "操作",
    after: "起始条目",
    limit: "每页条目数",
    each: (count: string) => `每页 ${count} 条`,
    which: "账本",
    project: "本项目",
    system: "系统",
    run: "单次运行",
    newest: "最新",
    newer: "较新",
    older: "较早",
    empty: "还没有写入任何内容",
    how: "智能体或命令所做的每次更改都会成为这里的一个条目。",
    none: "没有符合条件的条目",
    loosen: "放宽筛选条件即可看到更多。",
    further: "已搜索的条目中没有匹配项。翻到下一页可继续搜索。",
  },
);

const LIMITS = ["20", "50", "200", "500"];

export default function Ledger({ parts: [seq] }: PageProps) {
  const [[, navigate], search] = [useLocation(), useSearch()];
  const [text, setText] = useParameter("text");
  const [caller, setCaller] = useParameter("caller");
  const [operation, setOperation] = useParameter("operation");
  const [run, setRun] = useParameter("run");
  const [after, setAfter] = useParameter("after");
  const [before, setBefore] = useParameter("before");
  const [limit, setLimit] = useParameter("limit");
  const [system, setSystem] = useParameter("system");
  const address = withQuery("/api/ledger", { text, caller, operation, run, after, before, limit, system });
  const read = useRoute<Listing>(useSettled(address), { ...freshness(system), keepsLast: true });
  const here = (path: string) => (search ? path + location.search : path);

  function turnTo(after: number | string | null, before: number | null) {
    setAfter(String(after ?? ""));
    setBefore(String(before ?? ""));
  }
  const filter = (set: (value: string) => void) => (value: string) => {
    setBefore("");
    set(value);
  };
  const box = (label: string, value: string, set: (value: string) => void) => (
    <input
      className="ledger-filter"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => filter(set)(target.value)}
    />
  );

  const bar = (
    <>
      <SearchBox label={t.text} value={text} onChange={filter(setText)} />
      {box(t.caller, caller, setCaller)}
      {box(t.operation, operation, setOperation)}
      {box(t.after, after, (value) => setAfter(value.replace(/\D/g, "").slice(0, 15)))}
      <Select
        label={t.limit}
        value={limit || "50"}
        options={[...new Set([...LIMITS, limit || "50"])].map((it) => [it, t.each(it)])}
        onChange={setLimit}
      />
      {run && (
        <Button icon={X} title={run} onClick={() => setRun("")}>
          {t.run}
        </Button>
      )}
    </>
  );
  const actions = useMe().isOperator && (
    <Select
      label={t.which}
      value={system}
      options={[
        ["", t.project],
        ["true", t.system],
      ]}
      onChange={(value) => {
        turnTo(null, null);
        setSystem(value);
        if (seq) navigate(`/ledger${location.search}`);
      }}
    />
  );
  const panel = seq && <EntryPanel seq={seq} system={system} onClose={() => navigate(here("/ledger"))} />;
  const isFiltered = [text, caller, operation, run, after, before].some(Boolean);

  return (
    <Page title={view.title} about={t.about} actions={actions} bar={bar} panel={panel}>
      <Integrity key={system} system={system} />
      <Loaded read={read}>
        {({ entries, older, newer }) => (
          <>
            <div className="list ledger-list">
              {entries.map((entry) => (
                <Link key={entry.seq} href={here(`/ledger/${entry.seq}`)} aria-current={String(entry.seq) === seq}>
                  <Row entry={entry} />
                </Link>
              ))}
            </div>
            {entries.length === 0 &&
              (isFiltered || older ? (
                <Empty icon={ScrollText} title={t.none}>
                  {(after ? newer : older) === null ? t.loosen : t.further}
                </Empty>
              ) : (
                <Empty
                  icon={ScrollText}
                  title={t.empty}
                  command={`witmoot exec -e 'tb.thought.forward({ content: "Hello" })'`}
                >
                  {t.how}
                </Empty>
              ))}
            {(older !== null || newer !== null) && (
              <div className="row end">
                <Button kind="quiet" disabled={!after && !before} onClick={() => turnTo(null, null)}>
                  {t.newest}
                </Button>
                <Button icon={ChevronLeft} disabled={newer === null} onClick={() => turnTo(newer, null)}>
                  {t.newer}
                </Button>
                <Button icon={ChevronRight} disabled={older === null} onClick={() => turnTo(null, older)}>
                  {t.older}
                </Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
