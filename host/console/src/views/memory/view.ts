import { Brain } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Memory", "记忆"),
  icon: Brain,
  group: "know",
  order: 2,
  load: () => import("./Memory"),
};
