// Finds the examples in a page.
import assert from "node:assert/strict";

export const FENCE = /^ *```(\w*)(.*)\n([^]*?)^ *```$/gm;

/** What may follow `not-run:` after a fence's language. Markdown renderers show nothing of that line. */
const REASONS = ["build", "docker", "fragment", "internet", "root"];

/** The `js` and `sh` blocks, each with the number of its first line. */
export function examplesOf(page) {
  return [...page.matchAll(FENCE)]
    .filter(([, language]) => ["js", "sh"].includes(language))
    .map(({ 1: language, 2: mark, 3: code, index }) => {
      const notRun = REASONS.find((reason) => mark === ` not-run:${reason}`);
      assert.ok(notRun || !mark, `the mark "${mark}" is not "not-run:" and one of ${REASONS.join(", ")}`);
      return { language, code, notRun, line: page.slice(0, index).split("\n").length + 1 };
    });
}

/** A shell example's commands. One ends with its line, unless a quotation or a backslash carries it on. */
export function commandsOf({ code, line }) {
  return [...code.matchAll(/((?:'[^']*'|"[^"]*"|\\\n|\S#|[^\n#])*)(#.*)?\n/g)]
    .map(({ 1: command, 2: comment = "", index }) => ({
      command: command.trim(),
      status: Number(/^# exit (\d+)/.exec(comment)?.[1] ?? 0),
      line: line + code.slice(0, index).split("\n").length - 1,
    }))
    .filter(({ command }) => command);
}
