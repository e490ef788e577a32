// Which module an import means. A program's own modules are named by their paths, after `./`.

/** @param {string} specifier */
export const isRelative = (specifier) => /^\.\.?(\/|$)/.test(specifier);

/**
 * The path that a relative specifier leads to, or undefined if that is above `./`.
 * @param {string} importer
 * @param {string} specifier
 */
export function join(importer, specifier) {
  const parts = importer.split("/").slice(0, -1);
  for (const part of specifier.split("/")) {
    if (part === ".." && parts.pop() === ".") return undefined;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

/**
 * The names that a path may stand for, in the order in which to try them.
 * @param {string} path
 */
export function candidates(path) {
  const endings = ["", ".js", ".ts", "/index.js", "/index.ts"];
  // TypeScript's imports name the JavaScript that a file would become.
  return [...endings.map((ending) => path + ending), path.replace(/js$/, "ts")];
}
