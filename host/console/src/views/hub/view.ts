import { Users } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Hub", "协作中心"),
  icon: Users,
  group: "watch",
  order: 2,
  load: () => import("./Hub"),
};
