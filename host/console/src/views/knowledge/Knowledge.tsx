import { RotateCcw, Waypoints } from "lucide-react";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { SearchBox, Select } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Canvas } from "./Canvas";
import { NodePanel } from "./NodePanel";
import { MOST_DRAWN, tonesFor, typeOf, usePicture } from "./picture";
import { Results, useResults } from "./Results";
import "./knowledge.css";

const t = words(
  {
    title: "Knowledge",
    totals: (entities: number, relations: number, observations: number) =>
      [
        counted(entities, "entity", "entities"),
        counted(relations, "relation"),
        counted(observations, "observation"),
      ].join(" · "),
    search: "Search names and observations",
    type: "Type",
    allTypes: "All types",
    shownTypes: "Types that are drawn",
    overview: "Back to the overview",
    hint: "Choose a node to read it, and again to add its neighbours.",
    full: `At most ${MOST_DRAWN} nodes are drawn. Choose one and start from it to see further.`,
    empty: "Nothing is known yet",
    howTo: "Agents record entities, what they observe of them and how they relate. Each appears here as it is added.",
  },
  {
    title: "知识",
    totals: (entities: number, relations: number, observations: number) =>
      `${formatNumber(entities)} 个实体 · ${formatNumber(relations)} 条关系 · ${formatNumber(observations)} 条观察`,
    search: "搜索名称和观察记录",
    type: "类型",
    allTypes: "所有类型",
    shownTypes: "图中显示的类型",
    overview: "返回概览",
    hint: "选中节点可查看详情，再次选中可展开相邻节点。",
    full: `最多绘制 ${MOST_DRAWN} 个节点。要继续查看，请选择一个节点并以它为起点。`,
    empty: "还没有任何知识",
    howTo: "智能体会记录实体、对实体的观察以及实体之间的关系，添加后立即显示在这里。",
  },
);

const EXAMPLE = `witmoot call knowledge.entity.create '{"type": "Service", "name": "orders"}'`;
/** So that the address stays short enough for a server to take. */
const MOST_EXPANSIONS = 40;

/** A list in the address. No reference or type has a line break. */
function useListParameter(name: string): [string[], (values: string[]) => void] {
  const [joined, set] = useParameter(name);
  return [joined ? joined.split("\n") : [], (values) => set(values.join("\n"))];
}

export default function Knowledge() {
  const [[query, setQuery], [type, setType]] = [useParameter("q"), useParameter("type")];
  const [[start, setStart], [selected, setSelected]] = [useParameter("start"), useParameter("node")];
  const [[expanded, setExpanded], [hidden, setHidden]] = [useListParameter("open"), useListParameter("hide")];
  const { data: totals } = useRead(tb.knowledge.graph.stats, {});
  const results = useResults(useSettled(query.trim()), type);
  const picture = usePicture(
    start,
    results.hits?.map(({ entity }) => entity.ref),
    expanded,
  );
  const types = totals?.entityTypes ?? [];
  const toneOf = tonesFor(types.map(({ type }) => type));

  function startAt(ref: string) {
    setStart(ref);
    setExpanded([]);
    setSelected(ref);
  }
  const mayExpand = (ref: string) => !picture.data?.isWhole.get(ref) && !picture.data?.isFull;
  const expand = (ref: string) => mayExpand(ref) && setExpanded([...expanded, ref].slice(-MOST_EXPANSIONS));

  if (totals?.entityCount === 0 && totals.relationCount === 0) {
    return (
      <Page title={t.title}>
        <Empty icon={Waypoints} title={t.empty} command={EXAMPLE}>
          {t.howTo}
        </Empty>
      </Page>
    );
  }
  return (
    <Page
      title={t.title}
      about={
        totals && t.totals(Number(totals.entityCount), Number(totals.relationCount), Number(totals.observationCount))
      }
      actions={
        (start || expanded.length > 0) && (
          <Button icon={RotateCcw} onClick={() => startAt("")}>
            {t.overview}
          </Button>
        )
      }
      bar={
        <>
          <SearchBox label={t.search} value={query} onChange={setQuery} />
          <Select
            label={t.type}
            className="knowledge-types"
            value={type}
            options={[
              ["", t.allTypes],
              ...types.map(({ type, count }) => [type, `${type} (${formatNumber(Number(count))})`] as const),
            ]}
            onChange={setType}
          />
        </>
      }
      fills
      panel={
        selected && (
          <NodePanel
            key={selected}
            reference={selected}
            toneOf={toneOf}
            onExpand={mayExpand(selected) ? () => expand(selected) : undefined}
            onStart={() => startAt(selected)}
            onGo={(ref) => (picture.data?.things.some((thing) => thing.ref === ref) ? setSelected(ref) : startAt(ref))}
            onClose={() => setSelected("")}
          />
        )
      }
    >
      <div className="knowledge-split">
        <Results results={results} selected={selected} toneOf={toneOf} onOpen={startAt} />
        <div className="knowledge-stage">
          <Loaded read={picture}>
            {(picture) => (
              <>
                <div className="knowledge-legend" role="group" aria-label={t.shownTypes}>
                  {[...Map.groupBy(picture.things, typeOf)]
                    .sort(([a], [b]) => a.localeCompare(b))
                    .map(([type, things]) => (
                      <button
                        key={type}
                        type="button"
                        className="badge"
                        data-tone={toneOf(type)}
                        aria-pressed={!hidden.includes(type)}
                        onClick={() =>
                          setHidden(hidden.includes(type) ? hidden.filter((it) => it !== type) : [...hidden, type])
                        }
                      >
                        <span className="truncate">{type}</span> {things.length}
                      </button>
                    ))}
                </div>
                <Canvas
                  key={picture.origin}
                  {...{ picture, hidden, selected, toneOf }}
                  onSelect={setSelected}
                  onExpand={expand}
                />
                <small className="knowledge-hint" role="status">
                  {picture.isFull ? t.full : t.hint}
                </small>
              </>
            )}
          </Loaded>
        </div>
      </div>
    </Page>
  );
}
