import { BookOpen } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Manual", "手册"),
  icon: BookOpen,
  group: "system",
  order: 9,
  load: () => import("./Manual"),
};
