import { Telescope } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Observatory", "观测台"),
  icon: Telescope,
  group: "watch",
  order: 1,
  load: () => import("./Observatory"),
};
