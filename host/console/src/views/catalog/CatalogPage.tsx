import type { ComponentProps } from "react";
import { words } from "../../language";
import { Page, Tabs } from "../../ui/Page";
import { view } from "./view";

const tabs = Object.entries(
  words(
    { "": "Operations", "/playground": "Playground", "/plugins": "Plugins", "/upstream": "Upstream servers" },
    { "": "操作", "/playground": "试验场", "/plugins": "插件", "/upstream": "上游服务器" },
  ),
).map(([tab, title]) => ({ href: `/catalog${tab}`, title }));

/** Plugins and servers are in the system's store, whose changes are on no project's ledger. */
export const SYSTEM = { everyMs: 3000 };

export function CatalogPage({ tab, bar, ...page }: Omit<ComponentProps<typeof Page>, "title"> & { tab: string }) {
  const withTabs = (
    <>
      <Tabs label={view.title} tabs={tabs} current={`/catalog${tab}`} />
      {bar}
    </>
  );
  return <Page title={view.title} bar={withTabs} {...page} />;
}
