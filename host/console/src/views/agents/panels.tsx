import { FolderOpen, type LucideIcon } from "lucide-react";
import type { Workspace } from "../../api/workspace";
import { words } from "../../language";
import { Button } from "../../ui/Button";
import { useParameter } from "../../ui/hooks";
import { Panel } from "../../ui/Page";
import { WorkspaceFiles } from "../../ui/WorkspaceFiles";

const t = words({ files: "Files" }, { files: "文件" });

/** Opens or closes one of a page's panels, which is named in the address. */
export function PanelButton({ name, icon, children }: { name: string; icon: LucideIcon; children: string }) {
  const [panel, setPanel] = useParameter("panel");
  return (
    <Button
      icon={icon}
      data-panel={name}
      aria-pressed={panel === name}
      onClick={() => setPanel(panel === name ? "" : name)}
    >
      {children}
    </Button>
  );
}

export function FilesButton() {
  return (
    <PanelButton name="files" icon={FolderOpen}>
      {t.files}
    </PanelButton>
  );
}

export function FilesPanel({ workspace }: { workspace: Workspace }) {
  const [panel, setPanel] = useParameter("panel");
  return (
    panel === "files" && (
      <Panel title={t.files} onClose={() => setPanel("")}>
        <WorkspaceFiles workspace={workspace} />
      </Panel>
    )
  );
}
