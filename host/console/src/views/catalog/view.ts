import { Blocks } from "lucide-react";
import { words } from "../../language";
import type { View } from "../../shell/view";

export const view: View = {
  title: words("Catalog", "目录"),
  icon: Blocks,
  group: "system",
  order: 4,
  tabs: [
    { href: "/catalog/playground", title: words("Playground", "试验场") },
    { href: "/catalog/plugins", title: words("Plugins", "插件") },
    { href: "/catalog/upstream", title: words("Upstream servers", "上游服务器") },
  ],
  load: () => import("./Catalog"),
};
