import { useInfiniteQuery } from "@tanstack/react-query";
import { Download, FileText, FolderOpen, Trash2 } from "lucide-react";
import { useAction } from "../api/action";
import { settings } from "../api/reads";
import { tb } from "../api/tb";
import { callIn, download, ROOT, type Workspace } from "../api/workspace";
import { formatNumber, words } from "../language";
import { IconButton } from "./Button";
import { Empty } from "./Empty";
import { ChooseFiles } from "./FileDrop";
import { ConfirmButton } from "./Form";
import { Loaded, More } from "./Loaded";

const t = words(
  {
    none: "No files yet",
    how: "Drop files on this page, or choose them. Agents find them in `/workspace`.",
    download: (name: string) => `Download ${name}`,
    remove: (name: string) => `Delete ${name}`,
    lost: "The file is deleted for good.",
  },
  {
    none: "还没有文件",
    how: "把文件拖到本页，或点击选择。智能体可在 `/workspace` 中找到它们。",
    download: (name) => `下载 ${name}`,
    remove: (name) => `删除 ${name}`,
    lost: "该文件将被永久删除。",
  },
);

function size(bytes: number) {
  const power = bytes < 1 << 10 ? 0 : bytes < 1 << 20 ? 1 : 2;
  return `${formatNumber(bytes / 1024 ** power, { maximumFractionDigits: 1 })} ${["B", "KiB", "MiB"][power]}`;
}

/** A workspace's files, to download and delete. It suits a `Panel`. */
export function WorkspaceFiles({ workspace }: { workspace: Workspace }) {
  const pages = useInfiniteQuery({
    queryKey: ["workspace", workspace],
    queryFn: ({ pageParam: cursor }) => callIn(workspace, tb.files.list, { glob: "**", includeIgnored: true, cursor }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    ...settings({ follows: ["files", "shell"] }),
  });
  return (
    <Loaded read={pages}>
      {(listing) => {
        const files = listing.pages.flatMap((page) => page.entries).filter(({ kind }) => kind === "file");
        const choose = <ChooseFiles workspace={workspace} />;
        return files.length === 0 && !pages.hasNextPage ? (
          <Empty icon={FolderOpen} title={t.none} action={choose}>
            {t.how}
          </Empty>
        ) : (
          <>
            <ul className="list files">
              {files.map((file) => (
                <FileRow key={file.path} workspace={workspace} path={file.path} bytes={Number(file.size)} />
              ))}
            </ul>
            <More pages={pages} />
            {choose}
          </>
        );
      }}
    </Loaded>
  );
}

function FileRow({ workspace, path, bytes }: { workspace: Workspace; path: string; bytes: number }) {
  const [name, fetching] = [path.slice(ROOT.length), useAction(() => download(workspace, path))];
  const remove = () => callIn(workspace, tb.files.delete, { path });
  return (
    <li className="row">
      <FileText aria-hidden />
      <bdi className="grow truncate" title={path}>
        {name}
      </bdi>
      <small>{size(bytes)}</small>
      <IconButton
        icon={Download}
        label={t.download(name)}
        busy={fetching.isPending}
        onClick={() => fetching.mutate()}
      />
      <ConfirmButton icon={Trash2} label={t.remove(name)} question={t.lost} onConfirm={remove} />
    </li>
  );
}
