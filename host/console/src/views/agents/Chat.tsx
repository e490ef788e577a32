import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useAction } from "../../api/action";
import { useMay } from "../../api/me";
import type { Workspace } from "../../api/workspace";
import { words } from "../../language";
import { Button, IconButton } from "../../ui/Button";
import { ChooseFiles } from "../../ui/FileDrop";
import { Failure } from "../../ui/Loaded";
import "./chat.css";

const t = words(
  {
    send: "Send",
    stop: "Stop",
    log: "Messages",
    signIn: "Sign in to send a message",
    keys: "Enter sends. Shift+Enter starts a new line.",
  },
  { send: "发送", stop: "停止", log: "消息", signIn: "登录后才能发送消息", keys: "Enter 发送，Shift+Enter 换行。" },
);

/** By who they are for, so that a look at another view loses nothing. */
const unsent = new Map<string, string>();

/** What is being typed. The page holds it, so that a file dropped anywhere on the page can be named in it. */
export function useMessage(to: string) {
  const [text, setText] = useState(unsent.get(to) ?? "");
  useEffect(() => void (text ? unsent.set(to, text) : unsent.delete(to)), [to, text]);
  return { text, setText, mention: (path: string) => setText((text) => `${text.trimEnd()} ${path} `.trimStart()) };
}

export interface ChatProps {
  /** Of the box to type in. */
  label: string;
  message: ReturnType<typeof useMessage>;
  workspace?: Workspace;
  onSend(text: string): Promise<unknown>;
  /** Given while there is something to stop. */
  onStop?(): Promise<unknown>;
  /** Nothing can be sent just now, though it can be typed. */
  isHeld?: boolean;
  children: ReactNode;
}

/** Messages that keep their end in sight, and a box to type the next in. */
export function Chat({ label, message, workspace, onSend, onStop, isHeld, children }: ChatProps) {
  const [log, box, may] = [useRef<HTMLDivElement>(null), useRef<HTMLTextAreaElement>(null), useMay("change")];
  const stopping = useAction(async () => onStop?.());
  const sending = useMutation({ mutationFn: onSend });
  const canSend = message.text.trim() !== "" && !isHeld && !sending.isPending;

  function send() {
    if (!canSend) return;
    const sent = message.text;
    box.current?.focus();
    sending.mutate(sent.trim(), {
      onSuccess() {
        message.setText((text) => (text.startsWith(sent) ? text.slice(sent.length) : text));
        log.current?.scrollTo({ top: 0 });
      },
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    // Safari ends a composition before the Enter that confirms it, which it marks only by this code.
    const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="chat">
      <div ref={log} className="chat-log" role="log" aria-label={t.log} tabIndex={0}>
        <div className="chat-column">{children}</div>
      </div>
      <div className="chat-bottom stack tight">
        {sending.error && <Failure error={sending.error} />}
        <div className="chat-box">
          <textarea
            ref={box}
            rows={1}
            aria-label={label}
            placeholder={may ? label : t.signIn}
            disabled={!may}
            value={message.text}
            onChange={({ target }) => message.setText(target.value)}
            onKeyDown={onKeyDown}
          />
          <div className="row">
            {workspace && <ChooseFiles workspace={workspace} onSaved={message.mention} isCompact />}
            <small className="grow truncate">{may && t.keys}</small>
            {onStop && (
              <Button icon={Square} needs="change" busy={stopping.isPending} onClick={() => stopping.mutate()}>
                {t.stop}
              </Button>
            )}
            <IconButton
              kind="primary"
              icon={ArrowUp}
              label={t.send}
              needs="change"
              disabled={!canSend}
              onClick={send}
            />
          </div>
        </div>
      </div>
    </div>
  );
}
