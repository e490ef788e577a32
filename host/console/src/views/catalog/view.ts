import { Blocks } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Catalog", "目录"),
  icon: Blocks,
  group: "system",
  order: 4,
  load: () => import("./Catalog"),
};
