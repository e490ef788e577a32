import { tb } from "../../api/tb";

/** In UTF-8, or in UTF-16 with a byte order mark. */
export async function textOf(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(bytes);
}

export async function download(notebookId: string, format: "srcbook" | "ipynb") {
  const { content, filename, mimeType } = await tb.notebook.document.export({ notebookId, format });
  const href = URL.createObjectURL(new Blob([content], { type: mimeType }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}
