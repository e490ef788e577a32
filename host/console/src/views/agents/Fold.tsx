import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  /** The start of what is inside. */
  gist?: string;
  note?: ReactNode;
  /** Until the person opens or closes it. */
  isOpen?: boolean;
  children: ReactNode;
}

/** A line that opens. What is inside is not rendered, and so reads nothing, until then. */
export function Fold({ icon: Icon, title, gist, note, isOpen = false, children }: Props) {
  const [chosen, choose] = useState<boolean>();
  const shows = chosen ?? isOpen;
  return (
    <div className="chat-fold">
      <button type="button" className="row" aria-expanded={shows} onClick={() => choose(!shows)}>
        <Icon aria-hidden />
        <strong className="truncate">{title}</strong>
        <span className="grow truncate muted">{gist?.slice(0, 200)}</span>
        {note}
        <ChevronRight aria-hidden />
      </button>
      {shows && <div className="stack tight">{children}</div>}
    </div>
  );
}
