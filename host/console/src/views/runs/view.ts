import { History } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Runs", "运行记录"),
  icon: History,
  group: "system",
  order: 2,
  load: () => import("./Runs"),
};
