import { MessagesSquare } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Meetings", "会议"),
  icon: MessagesSquare,
  group: "agents",
  order: 2,
  load: () => import("./Meetings"),
};
