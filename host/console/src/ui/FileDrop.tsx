import { Paperclip, Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import { useAction } from "../api/action";
import { useMay } from "../api/me";
import { upload, type Workspace } from "../api/workspace";
import { words } from "../language";
import { Button, IconButton } from "./Button";
import "./files.css";
import { toast } from "./Toasts";

const t = words(
  {
    drop: "Drop to put it in the workspace",
    signIn: "Sign in to add files",
    saving: "Saving to the workspace…",
    choose: "Add files",
    saved: (path: string) => `Saved as ${path}`,
  },
  {
    drop: "松开即可放入工作区",
    signIn: "登录后才能添加文件",
    saving: "正在保存到工作区…",
    choose: "添加文件",
    saved: (path) => `已保存为 ${path}`,
  },
);

interface Props {
  workspace: Workspace;
  onSaved?(path: string): void;
}

function useUpload({ workspace, onSaved }: Props) {
  return useAction(async (files: File[]) => {
    // One that is refused does not hold back the others.
    for (const file of files) {
      try {
        const path = await upload(workspace, file);
        if (onSaved) onSaved(path);
        else toast(t.saved(path));
      } catch (error) {
        toast((error as Error).message, "danger");
      }
    }
  });
}

/** Files that are dropped on its children go into the workspace. It is a column that fills its parent, as a page does. */
export function FileDrop({ children, ...props }: Props & { children: ReactNode }) {
  const [saving, may] = [useUpload(props), useMay("change")];
  const [isOver, setOver] = useState(false);
  function hover(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return false;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    return true;
  }
  return (
    <div
      className="file-drop"
      onDragOver={hover}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node) || setOver(false)
      }
      onDrop={(event) => {
        if (!hover(event)) return;
        if (may) saving.mutate([...event.dataTransfer.files]);
        else toast(t.signIn, "danger");
      }}
    >
      {children}
      {(isOver || saving.isPending) && (
        <div className="file-drop-cover" data-tone="accent" role="status">
          <Upload aria-hidden />
          {isOver ? (may ? t.drop : t.signIn) : t.saving}
        </div>
      )}
    </div>
  );
}

/** The same, for the keyboard. */
export function ChooseFiles({ isCompact, ...props }: Props & { isCompact?: boolean }) {
  const [saving, input] = [useUpload(props), useRef<HTMLInputElement>(null)];
  const button = { needs: "change", busy: saving.isPending } as const;
  return (
    <>
      {isCompact ? (
        <IconButton icon={Paperclip} label={t.choose} {...button} onClick={() => input.current?.click()} />
      ) : (
        <Button icon={Upload} {...button} onClick={() => input.current?.click()}>
          {t.choose}
        </Button>
      )}
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          saving.mutate([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
