// `Headers`, `Request` and `Response`. A body is held whole: there are no streams.

import { TextDecoder } from "../encoding.js";
import { URL, URLSearchParams } from "../url.js";
import { toBytes } from "./files.js";

/** @import { AbortSignal } from "./abort.js" */

/** @typedef {Iterable<[string, string]> | Record<string, string>} HeadersInit */
/** @typedef {string | ArrayBuffer | ArrayBufferView | URLSearchParams | null} BodyInit */
/**
 * @typedef {object} RequestInit
 * @property {string} [method]
 * @property {HeadersInit} [headers]
 * @property {BodyInit} [body]
 * @property {string} [redirect]
 * @property {AbortSignal | null} [signal]
 */

const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;
const STANDARD_METHOD = /^(delete|get|head|options|post|put)$/i;

/** @param {unknown} name */
function headerName(name) {
  if (!TOKEN.test(String(name))) throw new TypeError(`${JSON.stringify(name)} cannot be the name of a header`);
  return String(name).toLowerCase();
}

export class Headers {
  /** @type {Map<string, string[]>} */
  #values = new Map();

  /** @param {HeadersInit} [init] */
  constructor(init = []) {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    const [key, text] = [headerName(name), String(value).replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "")];
    // The value is not quoted, as it may be a secret.
    if (/[\0\r\n\u0100-\uffff]/.test(text)) throw new TypeError(`the header ${key} must be one line of Latin-1`);
    this.#values.set(key, [...(this.#values.get(key) ?? []), text]);
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    this.delete(name);
    this.append(name, value);
  }

  /** @param {string} name */
  get(name) {
    return this.#values.get(headerName(name))?.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(headerName(name));
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(headerName(name));
  }

  /** @param {(value: string, name: string, headers: Headers) => void} visit */
  forEach(visit) {
    for (const [name, value] of this) visit(value, name, this);
  }

  /** @returns {Generator<[string, string]>} */
  *entries() {
    for (const name of [...this.#values.keys()].sort()) {
      for (const value of name === "set-cookie" ? this.getSetCookie() : [String(this.get(name))]) yield [name, value];
    }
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
}

/** @type {(message: Message) => Uint8Array | null} */
export let bodyOf;

class Message {
  /** @type {Uint8Array | null} */
  #body = null;
  bodyUsed = false;

  static {
    bodyOf = (message) => message.#body;
  }

  /**
   * @param {BodyInit | undefined} body
   * @param {HeadersInit | undefined} headers
   */
  constructor(body, headers) {
    this.headers = new Headers(headers);
    if (body === null || body === undefined) return;
    const isForm = body instanceof URLSearchParams;
    if (typeof body !== "string" && !isForm && !ArrayBuffer.isView(body) && !(body instanceof ArrayBuffer)) {
      throw new TypeError("a body must be a string, bytes or URLSearchParams; for JSON, use JSON.stringify");
    }
    this.#body = toBytes(isForm ? String(body) : body);
    if ((isForm || typeof body === "string") && !this.headers.has("content-type")) {
      this.headers.set("content-type", `${isForm ? "application/x-www-form-urlencoded" : "text/plain"};charset=UTF-8`);
    }
  }

  async bytes() {
    if (this.bodyUsed) throw new TypeError("the body has already been read");
    this.bodyUsed = true;
    return this.#body?.slice() ?? new Uint8Array();
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  async text() {
    return new TextDecoder().decode(await this.bytes());
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

export class Request extends Message {
  /**
   * @param {string | URL | Request} input
   * @param {RequestInit} [init]
   */
  constructor(input, init = {}) {
    const base = input instanceof Request ? input : undefined;
    super(init.body ?? (base && bodyOf(base)), init.headers ?? base?.headers);
    const method = String(init.method ?? base?.method ?? "GET");
    /** @type {string} */
    this.url = base?.url ?? new URL(String(input)).href;
    /** @type {string} */
    this.method = STANDARD_METHOD.test(method) ? method.toUpperCase() : method;
    /** @type {string} */
    this.redirect = init.redirect ?? base?.redirect ?? "follow";
    /** @type {AbortSignal | null} */
    this.signal = init.signal ?? base?.signal ?? null;
    if (!TOKEN.test(method)) throw new TypeError(`${JSON.stringify(method)} cannot be a method`);
    if (!["follow", "manual", "error"].includes(this.redirect)) {
      throw new TypeError('`redirect` must be "follow", "manual" or "error"');
    }
    if (bodyOf(this) && /^(GET|HEAD)$/.test(this.method)) throw new TypeError(`a ${this.method} cannot have a body`);
  }

  clone() {
    return new Request(this);
  }
}

export class Response extends Message {
  url = "";
  redirected = false;

  /**
   * @param {BodyInit} [body]
   * @param {{ status?: number, statusText?: string, headers?: HeadersInit }} [init]
   */
  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
  }

  clone() {
    return Object.assign(new Response(bodyOf(this), this), { url: this.url, redirected: this.redirected });
  }
}
