import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { words } from "../language";
import { IconButton } from "./Button";

const t = words(
  { close: "Close", again: "Press Escape again to discard what you have written." },
  { close: "关闭", again: "再按一次 Esc 将放弃已输入的内容。" },
);

interface Props {
  title: string;
  onClose(): void;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. Its first field has the focus. */
export function Dialog({ title, onClose, wide, children }: Props) {
  const [dialog, heading] = [useRef<HTMLDialogElement>(null), useId()];
  const [writing, setWriting] = useState<"none" | "some" | "warned">("none");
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
      onInput={({ target }) => target instanceof HTMLTextAreaElement && setWriting("some")}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        if (writing === "some" && event.cancelable) setWriting("warned");
        else onClose();
      }}
    >
      <header className="row">
        <h2 id={heading} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label={t.close} onClick={onClose} />
      </header>
      {writing === "warned" && (
        <p className="notice" data-tone="warning" role="alert">
          {t.again}
        </p>
      )}
      <div className="stack">{children}</div>
    </dialog>
  );
}
