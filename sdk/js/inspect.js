// Prints values for people and models to read, in the manner of Node's `util.inspect`.

/** An object's method under this key gives the text, or another value, to print for it. */
export const custom = Symbol.for("nodejs.util.inspect.custom");

// Deeper than Node's 2, because results of operations nest and a log cannot be unfolded.
const DEFAULT_DEPTH = 6;
const MAX_ITEMS = 100;
const LINE_WIDTH = 80;

/** @type {Record<string, string>} */
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

/**
 * @param {unknown} value
 * @param {number} [depth] How many levels of nested objects to open.
 * @returns {string}
 */
export function inspect(value, depth = DEFAULT_DEPTH) {
  return show(value, depth, []);
}

/**
 * @param {any} value
 * @param {number} depth
 * @param {object[]} ancestors
 * @returns {string}
 */
function show(value, depth, ancestors) {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Object(value) !== value) return Object.is(value, -0) ? "-0" : String(value);
  if (ancestors.includes(value)) return "[Circular]";
  const inside = [...ancestors, value];
  try {
    if (typeof value[custom] === "function") {
      const replacement = value[custom](depth, {}, inspect);
      if (typeof replacement === "string") return replacement;
      if (replacement !== value) return show(replacement, depth, inside);
    }
    return showObject(value, depth, (child) => show(child, depth - 1, inside));
  } catch {
    // A revoked proxy, say. Printing must not be what fails a script.
    return "[unprintable]";
  }
}

/**
 * @param {any} value
 * @param {number} depth
 * @param {(child: unknown) => string} showChild
 */
function showObject(value, depth, showChild) {
  const name = Object.getPrototypeOf(value) === null ? "" : value.constructor?.name || value[Symbol.toStringTag] || "";
  const indexed = Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
  const title = titleOf(value, name);
  if (depth < 0) return title ?? `[${name || "Object"}]`;

  const fields = ownKeys(value, indexed).map((key) => `${showKey(key)}: ${showField(value, key, showChild)}`);
  if (title !== undefined) return fields.length > 0 ? layOut(`${title} {`, fields, "}") : title;
  if (indexed) {
    const { length } = /** @type {unknown[]} */ (value);
    const items = firstItems(Array.prototype.values.call(value), length, showChild);
    return layOut(name === "Array" ? "[" : `${name}(${length}) [`, [...items, ...fields], "]");
  }
  if (value instanceof Map) {
    const entries = firstItems(value, value.size, ([key, item]) => `${showChild(key)} => ${showChild(item)}`);
    return layOut(`${name}(${value.size}) {`, [...entries, ...fields], "}");
  }
  if (value instanceof Set) {
    return layOut(`${name}(${value.size}) {`, [...firstItems(value, value.size, showChild), ...fields], "}");
  }
  if (value instanceof ArrayBuffer || value instanceof DataView) fields.unshift(`byteLength: ${value.byteLength}`);
  return layOut(name === "Object" || name === "" ? "{" : `${name} {`, fields, "}");
}

/**
 * The text for an object that is more than its properties.
 * @param {any} value
 * @param {string} name
 */
function titleOf(value, name) {
  if (typeof value === "function") {
    if (Function.prototype.toString.call(value).startsWith("class")) return `[class ${value.name || "(anonymous)"}]`;
    return value.name ? `[${name}: ${value.name}]` : `[${name} (anonymous)]`;
  }
  if (value instanceof Error) return headline(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if ([Number, String, Boolean].some((box) => value instanceof box)) return `[${name}: ${inspect(value.valueOf())}]`;
  return undefined;
}

/**
 * An error's kind and message.
 * @param {Error} error
 */
export function headline(error) {
  const name = error.name === "Error" ? error.constructor.name || error.name : error.name;
  return error.message ? `${name}: ${error.message}` : String(name);
}

/**
 * @param {any} value
 * @param {boolean} indexed
 */
function ownKeys(value, indexed) {
  if (value instanceof String || (indexed && value.length > MAX_ITEMS)) return [];
  const hidden = value instanceof Error ? ["cause", "errors"] : [];
  return Reflect.ownKeys(value).filter((key) => {
    if (typeof key === "string" && indexed && /^\d+$/.test(key)) return false;
    return Object.prototype.propertyIsEnumerable.call(value, key) || hidden.includes(String(key));
  });
}

/** @param {string | symbol} key */
function showKey(key) {
  if (typeof key === "symbol") return `[${String(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
}

/**
 * @param {object} value
 * @param {string | symbol} key
 * @param {(child: unknown) => string} showChild
 */
function showField(value, key, showChild) {
  const { get, set, value: child } = Object.getOwnPropertyDescriptor(value, key) ?? {};
  if (get) return set ? "[Getter/Setter]" : "[Getter]";
  return set ? "[Setter]" : showChild(child);
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {number} count
 * @param {(item: T) => string} showItem
 */
function firstItems(items, count, showItem) {
  const shown = [];
  for (const item of items) {
    if (shown.length === MAX_ITEMS) return [...shown, `... ${count - MAX_ITEMS} more`];
    shown.push(showItem(item));
  }
  return shown;
}

/**
 * @param {string} open
 * @param {string[]} parts
 * @param {string} close
 */
function layOut(open, parts, close) {
  if (parts.length === 0) return open + close;
  const line = `${open} ${parts.join(", ")} ${close}`;
  const fits = line.length <= LINE_WIDTH || (close === "]" && parts.every((part) => part.length <= 16));
  if (fits && !line.includes("\n")) return line;
  return `${open}\n  ${parts.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}

/** @param {string} text */
function quote(text) {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/[\p{Cc}\\]/gu, (character) => {
    return ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  });
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}
