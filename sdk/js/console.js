// `console`, which writes to the run's log.

import { inspect } from "./inspect.js";
import native from "./native.js";

/** @import { Level } from "./native.js" */

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const stopwatches = new Map();
let indent = "";

/** @param {unknown} value */
const plain = (value) => (typeof value === "string" ? value : inspect(value));

/** @type {Record<string, (value: any) => string>} */
const PLACEHOLDERS = {
  "%s": plain,
  "%d": (value) => inspect(typeof value === "bigint" ? value : Number(plain(value))),
  "%i": (value) => inspect(typeof value === "bigint" ? value : Number.parseInt(plain(value))),
  "%f": (value) => inspect(Number.parseFloat(plain(value))),
  "%j": (value) => {
    try {
      return String(JSON.stringify(value));
    } catch {
      return inspect(value);
    }
  },
  "%o": (value) => inspect(value),
  "%O": (value) => inspect(value),
  "%c": () => "",
};

/** @param {unknown[]} values */
function format(values) {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0 || !first.includes("%")) return values.map(plain).join(" ");
  const filled = first.replace(/%[sdifjoOc%]/g, (placeholder) => {
    if (placeholder === "%%") return "%";
    return rest.length > 0 ? PLACEHOLDERS[placeholder](rest.shift()) : placeholder;
  });
  return [filled, ...rest.map(plain)].join(" ");
}

/**
 * @param {Level} level
 * @param {unknown[]} values
 */
function write(level, values) {
  const text = format(values).toWellFormed();
  native.log(level, indent ? indent + text.replaceAll("\n", `\n${indent}`) : text);
}

/** @param {Level} level */
const writer =
  (level) =>
  (/** @type {unknown[]} */ ...values) =>
    write(level, values);

/** @param {unknown[]} label */
function group(...label) {
  if (label.length > 0) write("info", label);
  indent += "  ";
}

/**
 * @param {string} [label]
 * @param {unknown[]} values
 */
function timeLog(label = "default", ...values) {
  const start = stopwatches.get(label);
  if (start === undefined) write("warn", [`console.time was not called for '${label}'`]);
  else write("info", ["%s: %sms", label, (native.now() - start).toFixed(3), ...values]);
}

/**
 * Writes a Markdown table.
 * @param {any} data
 * @param {string[]} [columns]
 */
function table(data, columns) {
  if (Object(data) !== data) return write("info", [data]);
  const entries = data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data);
  const rows = entries.map(([index, row]) => [index, Object(row) === row ? row : { Values: row }]);
  const names = columns ?? [...new Set(rows.flatMap(([, row]) => Object.keys(row)))];
  const cell = (/** @type {unknown} */ value) => inspect(value, 1).replace(/\n\s*/g, " ");
  const lines = [
    ["(index)", ...names],
    ["---", ...names.map(() => "---")],
    ...rows.map(([index, row]) => [plain(index), ...names.map((name) => (name in row ? cell(row[name]) : ""))]),
  ];
  write("info", [lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")]);
}

export const console = {
  log: writer("info"),
  info: writer("info"),
  debug: writer("debug"),
  trace: writer("debug"),
  warn: writer("warn"),
  error: writer("error"),
  table,
  group,
  groupCollapsed: group,
  groupEnd() {
    indent = indent.slice(2);
  },
  /**
   * @param {unknown} value
   * @param {{ depth?: number | null }} [options]
   */
  dir(value, options) {
    write("info", [inspect(value, options?.depth === null ? Infinity : options?.depth)]);
  },
  /**
   * @param {unknown} condition
   * @param {unknown[]} values
   */
  assert(condition, ...values) {
    if (!condition) write("error", [values.length > 0 ? `Assertion failed: ${format(values)}` : "Assertion failed"]);
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    write("info", [`${label}: ${counts.get(label)}`]);
  },
  countReset(label = "default") {
    counts.delete(label);
  },
  time(label = "default") {
    stopwatches.set(label, native.now());
  },
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    stopwatches.delete(label);
  },
  // A log cannot be unwritten.
  clear() {},
};
