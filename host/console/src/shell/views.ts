import { lazy } from "react";
import type { Me } from "../api/me";
import { GROUPS, type View } from "./view";

const found = import.meta.glob<View>("../views/*/view.ts", { eager: true, import: "view" });

const views = Object.entries(found)
  .map(([file, view]) => ({ ...view, name: file.split("/").at(-2) ?? "", Page: lazy(view.load) }))
  .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || a.order - b.order);

const ON_THE_BOARD = ["board", "docs"];

export const viewsFor = (me: Me) => views.filter(({ name }) => !me.boardOnly || ON_THE_BOARD.includes(name));

/** Fetches a view's code while the server is still saying who the viewer is. */
export function preload(pathname: string) {
  const name = pathname.split("/")[1];
  (name ? views.find((view) => view.name === name) : views[0])?.load().catch(() => {});
}
