// Thoughtbox's `tb.notebook`.

import { TextEncoder } from "../encoding.js";
import { everyItem, given, invalid, native, unsupported } from "./native.js";

/** As much as `files.read` gives. The notebook's own limits are lower, and refuse more. */
const WHOLE_FILE = { maxBytes: 8 * 2 ** 20, limit: 2 ** 32 - 1 };

const RUN_ALL = "run every cell with tb.notebook.document.run({ notebookId })";
const CHECK_IN_A_CELL = "write a cell that imports the one to check, and throws if it is wrong";
const READ_OUTPUTS = "each cell keeps its last output, which tb.notebook.document.get({ notebookId }) shows";
const COPY = "copy a notebook with tb.notebook.export and tb.notebook.load";

/** What to do in place of each method that we lack. */
const LACKING = {
  validate: CHECK_IN_A_CELL,
  startRun: RUN_ALL,
  getRun: READ_OUTPUTS,
  listRuns: READ_OUTPUTS,
  cancelRun: "a run ends with its call, and tb.notebook.document.run takes a timeoutMs",
  getArtifact: "get a notebook's text with tb.notebook.export({ notebookId })",
  fitness: READ_OUTPUTS,
  instantiate: COPY,
};

/** @param {any} notebook */
const summary = ({ id, title, language, cellCount, createdAt }) => ({
  id,
  title,
  language,
  cellCount,
  createdAt: Date.parse(createdAt),
});

/** @param {any} cell */
const identity = ({ id, kind }) => ({ id, type: kind === "package" ? "package.json" : kind });

/** @param {any} output */
function execution({ stdout, stderr, error }) {
  const exitCode = error ? (error.code === "limit" ? -1 : 1) : 0;
  return { stdout, stderr: error ? `${stderr}${error.message}\n` : stderr, exitCode, success: !error };
}

/** @param {any} cell */
function whole(cell) {
  const { content, filename, language, output } = cell;
  if (!filename) return { ...identity(cell), text: content };
  const ran = output && execution(output);
  const printed = ran && (ran.success ? { output: ran.stdout || ran.stderr } : { error: ran.stderr });
  const status = output?.status ?? "idle";
  return given({
    ...identity(cell),
    language,
    filename,
    source: content,
    status,
    stale: output?.stale || undefined,
    ...printed,
  });
}

/** @param {any} cell */
function outline(cell) {
  const { id, type, text, filename, language, status, stale, output, error } = /** @type {any} */ (whole(cell));
  const flags = type === "code" ? { hasOutput: Boolean(output), hasError: Boolean(error) } : {};
  return given({ id, type, text, filename, language, status, stale, ...flags });
}

/**
 * @param {unknown} notebookId
 * @param {unknown} cellId
 */
async function run(notebookId, cellId) {
  const ran = execution(await native("notebook.cell.run", { notebookId, cellId }));
  return { success: ran.success, execution: ran };
}

/** @param {unknown} notebookId */
const find = async (notebookId) => (await native("notebook.document.get", { notebookId, limit: 1 })).notebook;

/** @type {import("./native.js").Table} */
export const notebook = {
  async create({ title, language, template } = {}) {
    if (/^(evidence-|merge-evidence$)/.test(template)) {
      throw unsupported(`notebook template ${template}`, `add the cells yourself, and ${RUN_ALL}`);
    }
    return summary(await native("notebook.document.create", { title, language, template }));
  },

  async load({ path, content, notebookId } = {}) {
    if (Object.keys(given({ path, content, notebookId })).length !== 1) {
      throw invalid("tb.notebook.load takes exactly one of path, content and notebookId");
    }
    if (notebookId !== undefined && notebookId !== null) return summary(await find(notebookId));
    content ??= (await native("files.read", { path, ...WHOLE_FILE })).content;
    const { notebook, warnings } = await native("notebook.document.load", { content });
    return given({ ...summary(notebook), warnings: warnings.length > 0 ? warnings : undefined });
  },

  async list() {
    const found = (await everyItem("notebook.document.list", {}, "notebooks")).reverse();
    const notebooks = found.map((it) => ({ ...summary(it), updatedAt: Date.parse(it.updatedAt) }));
    return { success: true, notebooks: notebooks.sort((a, b) => a.createdAt - b.createdAt) };
  },

  async addCell({ notebookId, cellType, content, filename, position, contract, validatorFor } = {}) {
    if (cellType === "await") throw unsupported("await cells", "have a code cell call tb.hub.wait");
    if (contract || validatorFor) throw unsupported("cell contracts and validators", CHECK_IN_A_CELL);
    const cell = await native("notebook.cell.add", {
      notebookId,
      kind: cellType,
      content,
      filename: cellType === "code" ? filename : undefined,
      position: position < 0 ? undefined : position,
    });
    return identity(cell);
  },

  async updateCell({ notebookId, cellId, content } = {}) {
    return identity(await native("notebook.cell.update", { notebookId, cellId, content }));
  },

  async runCell({ notebookId, cellId, instanceId } = {}) {
    if (instanceId) throw unsupported("runbook instances", `leave out instanceId, or ${RUN_ALL}`);
    return run(notebookId, cellId);
  },

  installDeps: ({ notebookId } = {}) => run(notebookId, "package.json"),

  async listCells({ notebookId } = {}) {
    return { success: true, cells: (await everyItem("notebook.document.get", { notebookId }, "cells")).map(outline) };
  },

  async getCell({ notebookId, cellId } = {}) {
    return { success: true, cell: whole(await native("notebook.cell.get", { notebookId, cellId })) };
  },

  async export({ notebookId, path, format } = {}) {
    const { content } = await native("notebook.document.export", {
      notebookId,
      format: format === "ipynb" ? format : undefined,
    });
    const written = path ? await native("files.write", { path, content }) : undefined;
    return given({ success: true, content, path: written?.path });
  },

  // Every change is saved already, so this only describes what is there.
  async persist({ notebookId } = {}) {
    const { id, updatedAt } = await find(notebookId);
    const { content, filename, mimeType } = await native("notebook.document.export", { notebookId });
    const artifact = { artifactId: id, name: filename, mimeType, sizeBytes: new TextEncoder().encode(content).length };
    return { success: true, notebookId: id, persistence: "file_system", artifact, persistedAt: updatedAt };
  },

  ...Object.fromEntries(
    Object.entries(LACKING).map(([name, advice]) => [
      name,
      () => Promise.reject(unsupported(`tb.notebook.${name}`, advice)),
    ]),
  ),
};
