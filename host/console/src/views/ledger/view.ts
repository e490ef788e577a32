import { ScrollText } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Ledger", "账本"),
  icon: ScrollText,
  group: "system",
  order: 1,
  load: () => import("./Ledger"),
};
