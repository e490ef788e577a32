import { Bot } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Agents", "智能体"),
  icon: Bot,
  group: "agents",
  order: 1,
  tabs: [
    { href: "/agents/skills", title: words("Skills", "技能") },
    { href: "/agents/providers", title: words("Providers", "提供方") },
  ],
  load: () => import("./Agents"),
};
