// `TextEncoder` and `TextDecoder`, for UTF-8.

import native from "./native.js";

const UTF8_LABELS = ["utf-8", "utf8", "unicode-1-1-utf-8"];

/**
 * A view of the same memory as bytes.
 * @param {ArrayBufferLike | ArrayBufferView} source
 */
export function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  throw new TypeError("expected an ArrayBuffer or a typed array, such as a Uint8Array");
}

/** @param {number} byte */
const isContinuation = (byte) => (byte & 0xc0) === 0x80;

/**
 * How many bytes at the end begin a character that is not yet whole.
 * @param {Uint8Array} bytes
 */
function unfinishedLength(bytes) {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back];
    // A first byte starts with as many ones as its character has bytes.
    if (!isContinuation(byte)) return Math.clz32(~byte << 24) > back ? back : 0;
  }
  return 0;
}

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return native.encodeUtf8(String(text).toWellFormed());
  }

  /**
   * @param {string} text
   * @param {Uint8Array} destination
   */
  encodeInto(text, destination) {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, destination.length);
    while (isContinuation(bytes[written])) written--;
    const fitting = bytes.subarray(0, written);
    destination.set(fitting);
    return { read: native.decodeUtf8(fitting, false)?.length, written };
  }
}

export class TextDecoder {
  #unfinished = new Uint8Array();
  #atStart = true;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options = {}) {
    if (!UTF8_LABELS.includes(String(label).trim().toLowerCase())) {
      throw new RangeError(`TextDecoder reads only UTF-8, not "${label}"`);
    }
    this.encoding = "utf-8";
    this.fatal = Boolean(options.fatal);
    this.ignoreBOM = Boolean(options.ignoreBOM);
  }

  /**
   * @param {ArrayBufferLike | ArrayBufferView} [source]
   * @param {{ stream?: boolean }} [options]
   */
  decode(source = new Uint8Array(), { stream = false } = {}) {
    let bytes = bytesOf(source);
    if (this.#unfinished.length > 0) {
      const joined = new Uint8Array(this.#unfinished.length + bytes.length);
      joined.set(this.#unfinished);
      joined.set(bytes, this.#unfinished.length);
      bytes = joined;
    }
    const end = bytes.length - (stream ? unfinishedLength(bytes) : 0);
    this.#unfinished = bytes.slice(end);
    const text = native.decodeUtf8(bytes.subarray(0, end), this.fatal);
    if (text === undefined) throw new TypeError("the bytes are not valid UTF-8");
    const dropMark = this.#atStart && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#atStart = !stream || (this.#atStart && end === 0);
    return dropMark ? text.slice(1) : text;
  }
}
