import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { type Result, tb } from "../../api/tb";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Loaded, More } from "../../ui/Loaded";
import type { Tone } from "../../ui/tone";

const t = words(
  {
    newest: "Newest",
    matches: "Best matches",
    none: "Nothing matches. A search is for whole words.",
    truncated: "There were too many matches to rank them all. Add words.",
  },
  {
    newest: "最新添加",
    matches: "最佳匹配",
    none: "没有匹配项。搜索按完整的词进行。",
    truncated: "匹配项太多，无法全部排序。请增加关键词。",
  },
);

const PAGE = 30;

type Hit = Result<typeof tb.knowledge.search>["hits"][number];

/** What a search finds or, with no query, the newest entities. */
export function useResults(query: string, type: string) {
  const filter = { types: type ? [type] : undefined, limit: PAGE };
  const found = usePages(tb.knowledge.search, query ? { query, ...filter } : null, nextPage, { keepsLast: true });
  const newest = usePages(tb.knowledge.entity.list, query ? null : filter, nextPage, { keepsLast: true });
  const hits: Hit[] | undefined = query
    ? found.data?.pages.flatMap((page) => page.hits)
    : newest.data?.pages.flatMap((page) => page.entities.map((entity) => ({ entity, excerpts: [] })));
  const isTruncated = query && found.data?.pages.some((page) => page.truncated);
  return { title: query ? t.matches : t.newest, read: query ? found : newest, hits, isTruncated };
}

interface Props {
  results: ReturnType<typeof useResults>;
  selected: string;
  toneOf(type: string): Tone;
  onOpen(ref: string): void;
}

export function Results({ results: { title, read, hits, isTruncated }, selected, toneOf, onOpen }: Props) {
  return (
    <section className="knowledge-results" aria-label={title}>
      <h2>{title}</h2>
      <Loaded read={{ data: hits, error: read.error, refetch: read.refetch }}>
        {(hits) => (
          <>
            {hits.map(({ entity: { ref, type, label, name, id }, excerpts }) => (
              <button
                key={ref}
                type="button"
                className="knowledge-result"
                aria-current={ref === selected}
                onClick={() => onOpen(ref)}
              >
                <span className="clamp">{label ?? name ?? id}</span>
                {excerpts[0] && <small className="clamp">{excerpts[0]}</small>}
                <Badge tone={toneOf(type)}>{type}</Badge>
              </button>
            ))}
            {hits.length === 0 && !read.hasNextPage && <small>{t.none}</small>}
            {isTruncated && <small>{t.truncated}</small>}
            <More pages={read} />
          </>
        )}
      </Loaded>
    </section>
  );
}
