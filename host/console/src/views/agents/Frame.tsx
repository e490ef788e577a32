import { Plus } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { Right } from "../../api/me";
import { Button } from "../../ui/Button";
import { Page, Tabs } from "../../ui/Page";
import "./agents.css";
import { view } from "./view";

const TABS = [{ href: "/agents", title: view.title }, ...(view.tabs ?? [])];

export function Frame({ tab, ...page }: { tab: string } & Omit<ComponentProps<typeof Page>, "title" | "bar">) {
  return <Page title={view.title} bar={<Tabs label={view.title} tabs={TABS} current={tab} />} {...page} />;
}

interface NewProps {
  label: string;
  needs?: Right;
  kind?: "primary" | "plain";
  /** The dialog that it opens. */
  children(close: () => void): ReactNode;
}

export function NewButton({ label, needs = "change", kind = "primary", children }: NewProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button kind={kind} icon={Plus} needs={needs} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
