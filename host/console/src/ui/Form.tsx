import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Right } from "../api/me";
import { reads } from "../api/reads";
import { words } from "../language";
import { Button, type ButtonProps, IconButton } from "./Button";
import { Dialog } from "./Dialog";
import { Failure } from "./Loaded";

const t = words({ cancel: "Cancel" }, { cancel: "取消" });

interface Props {
  /** The button's text. */
  submit: string;
  /** If it fails, the form says why and keeps what was typed. */
  onSubmit(): Promise<unknown>;
  /** After success, and from a Cancel button. */
  onClose?(): void;
  needs?: Right;
  kind?: "primary" | "danger";
  children: ReactNode;
}

export function Form({ submit, onSubmit, onClose, needs, kind = "primary", children }: Props) {
  const sending = useMutation({
    mutationFn: onSubmit,
    onSuccess() {
      void reads.invalidateQueries();
      onClose?.();
    },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        sending.mutate();
      }}
    >
      {children}
      {sending.error && <Failure error={sending.error} />}
      <div className="row end">
        {onClose && <Button onClick={onClose}>{t.cancel}</Button>}
        <Button type="submit" kind={kind} needs={needs} busy={sending.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

export function FormDialog({ title, wide, ...form }: Props & { title: string; wide?: boolean; onClose(): void }) {
  return (
    <Dialog title={title} wide={wide} onClose={form.onClose}>
      <Form {...form} />
    </Dialog>
  );
}

interface ConfirmProps extends Pick<ButtonProps, "icon" | "needs"> {
  label: string;
  /** Says what will be lost. */
  question: string;
  onConfirm(): Promise<unknown>;
}

/** For what cannot be undone. With an icon, the button shows only that. */
export function ConfirmButton({ label, question, onConfirm, icon, needs = "change" }: ConfirmProps) {
  const [isAsking, setAsking] = useState(false);
  const button = { needs, onClick: () => setAsking(true) };
  return (
    <>
      {icon ? <IconButton icon={icon} label={label} {...button} /> : <Button {...button}>{label}</Button>}
      {isAsking && (
        <FormDialog title={label} submit={label} kind="danger" onSubmit={onConfirm} onClose={() => setAsking(false)}>
          <p>{question}</p>
        </FormDialog>
      )}
    </>
  );
}
