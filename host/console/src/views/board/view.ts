import { SquareKanban } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Board", "看板"),
  icon: SquareKanban,
  group: "watch",
  order: 3,
  load: () => import("./Board"),
};
