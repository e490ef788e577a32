import { CalendarClock } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Schedules", "定时任务"),
  icon: CalendarClock,
  group: "agents",
  order: 5,
  load: () => import("./Schedules"),
};
