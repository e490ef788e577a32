import { Copy } from "lucide-react";
import { useState } from "react";
import { words } from "../language";
import { Button, IconButton } from "./Button";
import { toast } from "./Toasts";

const t = words(
  { copy: "Copy", copied: "Copied", all: "Show all" },
  { copy: "复制", copied: "已复制", all: "显示全部" },
);

/** Laying out megabytes would freeze the page. */
const SHOWN_AT_FIRST = 20_000;

export function Code({ children }: { children: string }) {
  const [showsAll, setShowsAll] = useState(false);
  const isCut = !showsAll && children.length > SHOWN_AT_FIRST;
  const copy = () =>
    navigator.clipboard.writeText(children).then(
      () => toast(t.copied),
      (error: Error) => toast(error.message, "danger"),
    );
  return (
    <div className="code">
      <pre>{isCut ? `${children.slice(0, SHOWN_AT_FIRST)}…` : children}</pre>
      {isCut && <Button onClick={() => setShowsAll(true)}>{t.all}</Button>}
      {isSecureContext && <IconButton icon={Copy} label={t.copy} onClick={copy} />}
    </div>
  );
}

export const Json = ({ value }: { value: unknown }) => <Code>{JSON.stringify(value ?? null, null, 2)}</Code>;
