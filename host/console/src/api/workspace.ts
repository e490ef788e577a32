// The files in the workspace of an agent, a meeting, a studio or a workflow.

import { words } from "../language";
import { ApiError } from "./http";
import { type Args, call, nameOf, type Operation, type Result, tb } from "./tb";

export interface Workspace {
  plugin: "agent" | "meeting" | "studio" | "workflow";
  id: string;
}

export const ROOT = "/workspace/";
const MOST_MIB = 64;
/** In base64, it fits the default `input` limit. */
const PART_BYTES = 2 << 20;

const t = words(
  {
    tooBig: (name: string) =>
      `${name} is larger than ${MOST_MIB} MiB, the most that the console carries. Agents can read such a file in the project's folder, as \`/project\`.`,
    unreadable: (name: string) => `${name} cannot be read. If it is a folder, drop the files that are in it.`,
  },
  {
    tooBig: (name) =>
      `${name} 超过了控制台可传输的上限 ${MOST_MIB} MiB。这样的文件请放在项目文件夹中，智能体可通过 \`/project\` 读取。`,
    unreadable: (name) => `无法读取 ${name}。如果它是文件夹，请拖入其中的文件。`,
  },
);

export function callIn<Op extends Operation>({ plugin, id }: Workspace, operation: Op, args: Args<Op>) {
  return call<Result<Op>>(`${plugin}.inWorkspace`, { [plugin]: id, operation: nameOf(operation), arguments: args });
}

/** Gives the file's path. It replaces nothing: a second `a.csv` becomes `a-2.csv`. */
export async function upload(workspace: Workspace, file: File): Promise<string> {
  if (file.size > MOST_MIB << 20) throw new Error(t.tooBig(file.name));
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(t.unreadable(file.name))));
  const path = await freePath(workspace, file.name);
  for (let start = 0; start === 0 || start < bytes.byteLength; start += PART_BYTES) {
    const content = await base64(bytes.slice(start, start + PART_BYTES));
    try {
      await callIn(workspace, tb.files.write, { path, content, encoding: "base64", append: start > 0 });
    } catch (error) {
      // Part of a file would pass for the whole.
      if (start > 0) await callIn(workspace, tb.files.delete, { path }).catch(() => {});
      throw error;
    }
  }
  return path;
}

export async function download(workspace: Workspace, path: string) {
  const [name, parts] = [path.slice(path.lastIndexOf("/") + 1), [] as BlobPart[]];
  for (let offset: number | null = 0; offset !== null;) {
    const request: Args<typeof tb.files.read> = { path, offset, encoding: "base64", maxBytes: PART_BYTES };
    const page = await callIn(workspace, tb.files.read, request);
    if (Number(page.size) > MOST_MIB << 20) throw new Error(t.tooBig(name));
    parts.push(Uint8Array.from(atob(page.content), (byte) => byte.charCodeAt(0)));
    offset = page.nextOffset === null ? null : Number(page.nextOffset);
  }
  // With this type, the browser saves it and never shows it as a page of ours.
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function freePath(workspace: Workspace, name: string) {
  for (let number = 1; ; number++) {
    const path = ROOT + (number === 1 ? name : name.replace(/(?<=.)(\.[^.]*)?$/, `-${number}$&`));
    try {
      await callIn(workspace, tb.files.read, { path, encoding: "base64", limit: 1 });
    } catch (error) {
      if (error instanceof ApiError && error.code === "not-found") return path;
      throw error;
    }
  }
}

function base64(bytes: ArrayBuffer) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes]));
  });
}
