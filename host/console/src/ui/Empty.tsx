import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Code } from "./Code";
import { Prose } from "./Prose";

interface Props {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: string;
  /** A command that does it. */
  command?: string;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, command, action }: Props) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children && <Prose>{children}</Prose>}
      {command && <Code>{command}</Code>}
      {action}
    </div>
  );
}
