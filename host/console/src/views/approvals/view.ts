import { ShieldCheck } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";
import { PendingCount } from "./PendingCount";

export const view: View = {
  title: words("Approvals", "审批"),
  icon: ShieldCheck,
  group: "system",
  order: 3,
  load: () => import("./Approvals"),
  Note: PendingCount,
};
