import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";

export const GROUPS = ["watch", "know", "agents", "system"] as const;

/** What `views/NAME/view.ts` exports. The view has `/NAME` and every path below it. */
export interface View {
  title: string;
  icon: LucideIcon;
  group: (typeof GROUPS)[number];
  /** Its place in the group. */
  order: number;
  /** The page's props are the decoded parts of the path after `/NAME`. */
  load: () => Promise<{ default: ComponentType<PageProps> }>;
  /** Its pages that Ctrl+K finds too. */
  tabs?: { href: string; title: string }[];
  /** Shown beside the title in the navigation. */
  Note?: ComponentType;
}

export interface PageProps {
  parts: string[];
}
