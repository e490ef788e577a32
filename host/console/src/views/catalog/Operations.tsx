import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useState } from "react";
import { Link, useSearch } from "wouter";
import { path } from "../../api/http";
import { useRoute } from "../../api/reads";
import { search } from "../../api/tb";
import { counted, words } from "../../language";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { SearchBox, Select } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Loaded } from "../../ui/Loaded";
import { CatalogPage } from "./CatalogPage";
import { type Kind, KindBadge, OperationPanel } from "./OperationPanel";

const t = words(
  {
    about: (count: number) => `${counted(count, "operation")} that a script can call`,
    search: "Search, as an agent would",
    plugin: "Plugin",
    all: "All plugins",
    none: "No operation matches",
    tryOthers: "Try other words, or another plugin.",
    more: "Show more",
  },
  {
    about: (count) => `脚本可调用 ${count} 个操作`,
    search: "像智能体一样搜索",
    plugin: "插件",
    all: "全部插件",
    none: "没有匹配的操作",
    tryOthers: "换些词或换个插件试试。",
    more: "显示更多",
  },
);

const PAGE = 400;
const MOST_HITS = 100;

interface Brief {
  name: string;
  plugin: string;
  kind: Kind;
  description: string;
}

function useHits(text: string) {
  return useQuery({
    queryKey: ["catalog.find", text],
    async queryFn({ signal }) {
      const code = `return catalog.find(${JSON.stringify(text)}, ${MOST_HITS}).map(({ name }) => name)`;
      const { result, error } = await search<string[]>(code, signal);
      if (error) throw new Error(error);
      return result;
    },
    enabled: text !== "",
    placeholderData: keepPreviousData,
  });
}

export function Operations({ selected }: { selected?: string }) {
  const operations = useRoute<Brief[]>("/api/catalog");
  const [[text, setText], [plugin, setPlugin]] = [useParameter("q"), useParameter("plugin")];
  const sought = useSettled(text.trim());
  const [hits, query] = [useHits(sought), useSearch()];
  const plugins = [...new Set(operations.data?.map(({ plugin }) => plugin))];
  const keepingFilters = (address: string) => (query ? `${address}?${query}` : address);

  const list = (all: Brief[], names?: string[]) => {
    const found = names?.flatMap((hit) => all.find(({ name }) => name === hit) ?? []) ?? all;
    const shown = found.filter((operation) => !plugin || operation.plugin === plugin);
    return <List operations={shown} selected={selected} href={(name) => keepingFilters(path`/catalog/${name}`)} />;
  };

  return (
    <CatalogPage
      tab=""
      about={operations.data && t.about(operations.data.length)}
      bar={
        <>
          <SearchBox label={t.search} value={text} onChange={setText} />
          <Select
            label={t.plugin}
            value={plugin}
            onChange={setPlugin}
            options={[["", t.all], ...plugins.map((name) => [name, name] as const)]}
          />
        </>
      }
      panel={selected && <OperationPanel name={selected} back={keepingFilters("/catalog")} />}
    >
      <Loaded read={operations}>
        {(all) => (sought ? <Loaded read={hits}>{(names) => list(all, names)}</Loaded> : list(all))}
      </Loaded>
    </CatalogPage>
  );
}

function List({ operations, selected, href }: { operations: Brief[]; selected?: string; href(name: string): string }) {
  const [most, setMost] = useState(PAGE);
  if (operations.length === 0) {
    return (
      <Empty icon={SearchX} title={t.none}>
        {t.tryOthers}
      </Empty>
    );
  }
  return (
    <>
      <div className="list">
        {operations.slice(0, most).map(({ name, kind, description }) => (
          <Link key={name} href={href(name)} className="catalog-operation" aria-current={name === selected}>
            <code className="truncate">{name}</code>
            <span className="muted truncate">{description.replaceAll("`", "")}</span>
            <KindBadge kind={kind} />
          </Link>
        ))}
      </div>
      {operations.length > most && <Button onClick={() => setMost(most + PAGE)}>{t.more}</Button>}
    </>
  );
}
