import { NotebookPen } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Notebooks", "笔记本"),
  icon: NotebookPen,
  group: "know",
  order: 3,
  load: () => import("./Notebooks"),
};
