import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { words } from "../language";
import { IconButton } from "./Button";

const t = words({ close: "Close" }, { close: "关闭" });

interface Props {
  title: string;
  onClose(): void;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. Its first field has the focus. */
export function Dialog({ title, onClose, wide, children }: Props) {
  const [dialog, heading] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const opened = dialog.current;
    opened?.showModal();
    opened?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    // Closing, unlike removing, gives the focus back.
    return () => opened?.close();
  }, [dialog]);
  return (
    <dialog
      ref={dialog}
      className="dialog"
      data-wide={wide}
      aria-labelledby={heading}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
    >
      <header className="row">
        <h2 id={heading} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label={t.close} onClick={onClose} />
      </header>
      <div className="stack">{children}</div>
    </dialog>
  );
}
