import { Brain, Info, ListFilter, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { type Args, tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Checkbox, SearchBox, Select, TextField } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Loaded, More } from "../../ui/Loaded";
import { Page, Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { useHasChoice, useMemories, useMemory, type Whose } from "./asking";
import { MemoryCard } from "./MemoryCard";
import { MemoryForm } from "./MemoryForm";
import { KEY_PARTS, keyNames, keyOf, type State, stateNames, tagsOf } from "./terms";
import { Why } from "./Why";
import "./memory.css";

const t = words(
  {
    title: "Memory",
    total: (count: number) => counted(count, "memory", "memories"),
    store: "Store a memory",
    recall: "Recall: ask what an agent would ask",
    filters: "Filters",
    tags: "Any of these tags",
    archive: "Search the archive too",
    whose: "Whose memories",
    own: "Mine, and shared",
    common: "Of agents without a token",
    elsewhere: (count: number) =>
      `Agents without a token see ${counted(count, "memory", "memories")}, of which you see only the shared ones here.`,
    look: "Look at theirs",
    noModel:
      "No embedding model is set, so recall goes by words and not by meaning. To add one, run `witmoot model pull all-MiniLM-L6-v2`.",
    matches: "Best matches",
    noMatch: "Nothing comes to mind",
    noMatchHint: "Try other words. A memory that was stored for a user is recalled only with that user in the filters.",
    recent: "Recent memories",
    state: "State",
    none: "No memories here",
    howTo: "Agents store facts, decisions and lessons, and recall them in later tasks.",
  },
  {
    title: "记忆",
    total: (count: number) => `${formatNumber(count)} 条记忆`,
    store: "存入记忆",
    recall: "回忆：像智能体那样提问",
    filters: "筛选",
    tags: "包含任一标签",
    archive: "同时搜索归档",
    whose: "谁的记忆",
    own: "我的和共享的",
    common: "无令牌智能体的",
    elsewhere: (count: number) => `没有令牌的智能体能看到 ${formatNumber(count)} 条记忆，这里只显示其中共享的部分。`,
    look: "查看它们的记忆",
    noModel:
      "尚未设置嵌入模型，因此只按字词而不按语义回忆。要添加模型，请运行 `witmoot model pull paraphrase-multilingual-MiniLM-L12-v2`。",
    matches: "最佳匹配",
    noMatch: "想不起相关的记忆",
    noMatchHint: "换个说法试试。为某个用户存入的记忆，只有在筛选中填写该用户才能回忆起来。",
    recent: "最近的记忆",
    state: "状态",
    none: "这里没有记忆",
    howTo: "智能体会存下事实、决策和经验，并在之后的任务中回忆起来。",
  },
);

const EXAMPLE = `witmoot call memory.store '{"value": "Exports run at night.", "shared": true}'`;
const PAGE = 20;
const MOST_RECALLED = 200;

type Filter = Pick<Args<typeof tb.memory.list>, "key" | "tags">;

export default function Memory() {
  const [[query, setQuery], [tags, setTags]] = [useParameter("q"), useParameter("tags")];
  const [[archive, setArchive], [chosen, choose]] = [useParameter("archive"), useParameter("whose")];
  const key = {
    user: useParameter("user"),
    agent: useParameter("agent"),
    session: useParameter("session"),
    task: useParameter("task"),
  };
  const typed = { key: keyOf(Object.fromEntries(KEY_PARTS.map((part) => [part, key[part][0]]))), tags: tagsOf(tags) };
  const [filter, question]: [Filter, string] = [
    JSON.parse(useSettled(JSON.stringify(typed))),
    useSettled(query.trim()),
  ];
  const filterCount = Object.keys(typed.key ?? {}).length + Number(Boolean(typed.tags)) + Number(Boolean(archive));
  const [showsFilters, setShowsFilters] = useState(filterCount > 0);
  const [isStoring, setStoring] = useState(false);
  const hasChoice = useHasChoice();
  const whose: Whose = hasChoice && chosen === "common" ? "common" : "own";
  const { data: totals } = useMemory(whose, tb.memory.stats, {});
  const { data: common } = useMemory("common", tb.memory.stats, hasChoice && whose === "own" ? {} : null);

  return (
    <Page
      title={t.title}
      about={totals && [t.total(Number(totals.total)), totals.model].filter(Boolean).join(" · ")}
      actions={
        <>
          {hasChoice && (
            <Select
              label={t.whose}
              value={whose}
              options={[
                ["own", t.own],
                ["common", t.common],
              ]}
              onChange={choose}
            />
          )}
          <Button kind="primary" icon={Plus} needs="change" onClick={() => setStoring(true)}>
            {t.store}
          </Button>
        </>
      }
    >
      <div className="stack memory-column">
        <div className="row memory-ask">
          <SearchBox label={t.recall} value={query} onChange={setQuery} />
          <Button icon={ListFilter} aria-expanded={showsFilters} onClick={() => setShowsFilters(!showsFilters)}>
            {t.filters}
            {filterCount > 0 && <span className="count">{filterCount}</span>}
          </Button>
        </div>
        {showsFilters && (
          <div className="card">
            <div className="memory-fields">
              {KEY_PARTS.map((part) => (
                <TextField key={part} label={keyNames[part]} value={key[part][0]} onChange={key[part][1]} />
              ))}
              <TextField label={t.tags} value={tags} onChange={setTags} />
            </div>
            <Checkbox label={t.archive} value={Boolean(archive)} onChange={(is) => setArchive(is ? "yes" : "")} />
          </div>
        )}
        {totals?.model === null && (
          <div className="notice" data-tone="info">
            <Info aria-hidden />
            <Prose>{t.noModel}</Prose>
          </div>
        )}
        {hasChoice && whose === "own" && totals && common && common.total > totals.total && (
          <div className="notice" data-tone="neutral">
            <Prose>{t.elsewhere(Number(common.total))}</Prose>
            <Button onClick={() => choose("common")}>{t.look}</Button>
          </div>
        )}
        {question ? (
          <Recalled
            key={whose}
            whose={whose}
            request={{ query: question, includeArchived: Boolean(archive), ...filter }}
          />
        ) : (
          <Recent whose={whose} filter={filter} />
        )}
      </div>
      {isStoring && <MemoryForm onStored={() => choose("")} onClose={() => setStoring(false)} />}
    </Page>
  );
}

function Recalled({ whose, request }: { whose: Whose; request: Args<typeof tb.memory.recall> }) {
  const [limit, setLimit] = useState(PAGE);
  const read = useMemory(whose, tb.memory.recall, { ...request, limit, explain: true });
  // Without a model there is always a note, which says what the page has said.
  const hasModel = Boolean(useMemory(whose, tb.memory.stats, {}).data?.model);
  const more = {
    hasNextPage: read.data?.memories.length === limit && limit < MOST_RECALLED,
    isFetchingNextPage: read.isPlaceholderData,
    fetchNextPage: () => setLimit(Math.min(2 * limit, MOST_RECALLED)),
  };
  return (
    <Loaded read={read}>
      {({ memories, note }) => (
        <Section title={t.matches}>
          {hasModel && note && (
            <div className="muted">
              <Prose>{note}</Prose>
            </div>
          )}
          {memories.length === 0 && (
            <Empty icon={SearchX} title={t.noMatch}>
              {t.noMatchHint}
            </Empty>
          )}
          {memories.map((hit) => (
            <MemoryCard key={hit.id} memory={hit} marked={hit.why.words} isReadOnly={whose === "common"}>
              <Why hit={hit} whose={whose} />
            </MemoryCard>
          ))}
          <More pages={more} />
        </Section>
      )}
    </Loaded>
  );
}

function Recent({ whose, filter }: { whose: Whose; filter: Filter }) {
  const [chosen, setState] = useParameter("state");
  const states = Object.entries(stateNames) as [State, string][];
  const state = states.find(([state]) => state === chosen)?.[0] ?? "active";
  const read = useMemories(whose, { ...filter, state, limit: PAGE });
  const memories = read.data?.pages.flatMap((page) => page.memories) ?? [];
  return (
    <Section title={t.recent} actions={<Select label={t.state} value={state} options={states} onChange={setState} />}>
      <Loaded read={read}>
        {() =>
          memories.length > 0 || read.hasNextPage ? (
            memories.map((memory) => <MemoryCard key={memory.id} memory={memory} isReadOnly={whose === "common"} />)
          ) : (
            <Empty icon={Brain} title={t.none} command={EXAMPLE}>
              {t.howTo}
            </Empty>
          )
        }
      </Loaded>
      <More pages={read} />
    </Section>
  );
}
