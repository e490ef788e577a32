// `URL` and `URLSearchParams`. Rust's `url` crate does the parsing.

import { custom, inspect } from "./inspect.js";
import native from "./native.js";

/** @import { UrlPart, UrlParts } from "./native.js" */

/** @type {UrlPart[]} */
const SETTABLE = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

/** @param {unknown} value */
const text = (value) => String(value).toWellFormed();

/** @param {string} query */
const parseQuery = (query) => native.parseQuery(query.replace(/^\?/, ""));

/**
 * @param {unknown} url
 * @param {unknown} [base]
 */
const parse = (url, base) => native.parseUrl(text(url), base === undefined ? undefined : text(base));

/**
 * Fills a URL's parameters, and names what to tell when they change.
 * @type {(parameters: URLSearchParams, query: string, onChange: (query: string) => void) => void}
 */
let attach;

export class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  static {
    attach = (parameters, query, onChange) => {
      parameters.#pairs = parseQuery(query);
      parameters.#onChange = onChange;
    };
  }

  /** @param {any} [init] A query string, pairs, or an object. */
  constructor(init) {
    if (Object(init) !== init) {
      this.#pairs = parseQuery(text(init ?? ""));
      return;
    }
    this.#pairs = Array.from(Symbol.iterator in init ? init : Object.entries(init), (entry) => {
      const pair = [...entry];
      if (pair.length !== 2) throw new TypeError("each query parameter must be a [name, value] pair");
      return [text(pair[0]), text(pair[1])];
    });
  }

  /** @param {[string, string][]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    this.#pairs.push([text(name), text(value)]);
    this.#update(this.#pairs);
  }

  /** @type {(name: unknown, value?: unknown) => void} */
  delete(name, value) {
    const anyValue = value === undefined;
    this.#update(this.#pairs.filter(([key, item]) => key !== text(name) || !(anyValue || item === text(value))));
  }

  /** @param {unknown} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#pairs.filter(([key]) => key === text(name)).map(([, item]) => item);
  }

  /** @type {(name: unknown, value?: unknown) => boolean} */
  has(name, value) {
    return this.getAll(name).some((item) => value === undefined || item === text(value));
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    const first = this.#pairs.find(([key]) => key === text(name));
    if (!first) return this.append(name, value);
    first[1] = text(value);
    this.#update(this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]));
  }

  sort() {
    this.#update(this.#pairs.sort(([left], [right]) => Number(left > right) - Number(left < right)));
  }

  /** @type {(callback: (value: string, name: string, all: URLSearchParams) => void, self?: unknown) => void} */
  forEach(callback, self) {
    for (const [name, value] of this) callback.call(self, value, name, this);
  }

  /** @returns {Generator<[string, string]>} */
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return native.formatQuery(this.#pairs);
  }

  [custom]() {
    const pairs = this.#pairs.map(([name, value]) => `${inspect(name)} => ${inspect(value)}`);
    return `URLSearchParams { ${pairs.join(", ")} }`;
  }
}

export class URL {
  /** @type {UrlParts} */
  #parts;
  /** @type {URLSearchParams | undefined} */
  #parameters;

  static {
    for (const part of SETTABLE) {
      Object.defineProperty(this.prototype, part, {
        configurable: true,
        /** @this {URL} */
        get() {
          return this.#parts[part];
        },
        /** @this {URL} */
        set(/** @type {unknown} */ value) {
          this.#change(part, text(value));
          if (part === "search") this.#refreshParameters();
        },
      });
    }
  }

  /** @type {(url: unknown, base?: unknown) => boolean} */
  static canParse(url, base) {
    return parse(url, base) !== undefined;
  }

  /** @type {(url: unknown, base?: unknown) => URL | null} */
  static parse(url, base) {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  /**
   * @param {unknown} url
   * @param {unknown} [base]
   */
  constructor(url, base) {
    const parts = parse(url, base);
    if (!parts) throw new TypeError(`Invalid URL: ${text(url)}`);
    this.#parts = parts;
  }

  /** @type {(part: UrlPart, value: string) => void} */
  #change(part, value) {
    this.#parts = native.changeUrl(this.href, part, value) ?? this.#parts;
  }

  #refreshParameters() {
    if (this.#parameters) attach(this.#parameters, this.#parts.search, (query) => this.#change("search", query));
  }

  get href() {
    return this.#parts.href;
  }

  set href(url) {
    this.#parts = new URL(url).#parts;
    this.#refreshParameters();
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams() {
    if (!this.#parameters) {
      this.#parameters = new URLSearchParams();
      this.#refreshParameters();
    }
    return this.#parameters;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }

  [custom]() {
    return `URL { href: ${inspect(this.href)} }`;
  }
}
