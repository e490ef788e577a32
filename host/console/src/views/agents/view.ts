import { Bot } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Agents", "智能体"),
  icon: Bot,
  group: "agents",
  order: 1,
  load: () => import("./Agents"),
};
