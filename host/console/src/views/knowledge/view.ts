import { Waypoints } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Knowledge", "知识"),
  icon: Waypoints,
  group: "know",
  order: 1,
  load: () => import("./Knowledge"),
};
