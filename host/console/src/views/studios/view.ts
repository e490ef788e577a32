import { Armchair } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Studios", "工作室"),
  icon: Armchair,
  group: "agents",
  order: 3,
  load: () => import("./Studios"),
};
