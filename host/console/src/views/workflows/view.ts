import { Workflow } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Workflows", "工作流"),
  icon: Workflow,
  group: "agents",
  order: 4,
  load: () => import("./Workflows"),
};
