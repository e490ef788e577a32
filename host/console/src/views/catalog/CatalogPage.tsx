import type { ComponentProps } from "react";
import { words } from "../../language";
import { Page, Tabs } from "../../ui/Page";
import { view } from "./view";

const tabs = [{ href: "/catalog", title: words("Operations", "操作") }, ...(view.tabs ?? [])];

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
