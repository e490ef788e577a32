import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./tone";

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, children }: Props) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon aria-hidden />}
      <span className="truncate">{children}</span>
    </span>
  );
}
