// The component model's canonical ABI: WIT's values, between memory and the forms that callers see.
//
// The glue module spills a function's flat values to slots of 8 bytes. So the flat form of a type is its
// form in memory with every scalar widened to a slot, and one set of rules serves for both.

import { bytesOf } from "../encoding.js";
import { argumentsToJson } from "../json.js";
import native from "../native.js";
import { place, take, viewOf, WORD } from "./memory.js";
import { Misfit, SCALARS } from "./scalars.js";

/** @import { Definition, Type } from "./plan.js" */
/** @import { Codec } from "./scalars.js" */

/** @type {(offset: number, align: number) => number} */
const alignTo = (offset, align) => Math.ceil(offset / align) * align;

/** @param {string} name */
const fold = (name) => name.replace(/[-_ ]/g, "").toLowerCase();

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !(value instanceof Promise);

/** The codecs of a world's types, in one of the two forms. */
export class Codecs {
  /** @type {Map<Type, Codec>} */
  #made = new Map();
  #types;
  #inMemory;

  /**
   * @param {Definition[]} types
   * @param {Codecs} [inMemory] Given for the flat form, whose lists still hold their items in memory.
   */
  constructor(types, inMemory) {
    this.#types = types;
    this.#inMemory = inMemory;
  }

  /**
   * @param {Type} type
   * @returns {Codec}
   */
  of(type) {
    const codec = this.#made.get(type) ?? (typeof type === "string" ? this.#named(type) : this.#defined(type));
    this.#made.set(type, codec);
    return codec;
  }

  /**
   * Values side by side, as an array.
   * @param {[label: string, type: Type][]} members
   */
  sequence(members) {
    const parts = members.map(([label, type], key) => ({ key, label, codec: this.of(type) }));
    return struct(parts, () => []);
  }

  /** @param {string} name */
  #scalar(name) {
    return this.#inMemory ? { ...SCALARS[name], size: WORD, align: WORD } : SCALARS[name];
  }

  /** @param {string} name */
  #named(name) {
    const word = this.#scalar("u32").size;
    if (name === "string") return span(word, 1, 1, toText, fromText);
    if (name === "json") return span(word, 1, 1, (bytes) => JSON.parse(toText(bytes)), fromJson);
    if (name === "bytes") return span(word, 1, 1, (bytes) => bytes.toBase64(), fromBase64);
    return this.#scalar(name);
  }

  /**
   * @param {number} index
   * @returns {Codec}
   */
  #defined(index) {
    const type = this.#types[index];
    switch (type.kind) {
      case "list":
        return list(this.#scalar("u32").size, (this.#inMemory ?? this).of(type.of));
      case "tuple": {
        const { length } = type.items;
        const codec = this.sequence(type.items.map((item, at) => [`[${at}]`, item]));
        return checked(codec, `an array of ${length}`, (value) => Array.isArray(value) && value.length === length);
      }
      case "record": {
        const parts = type.fields.map(([key, field]) => ({ key, label: `.${key}`, codec: this.of(field) }));
        const codec = struct(parts, () => ({}));
        return checked(codec, "an object", (value) => isObject(value) && !Array.isArray(value));
      }
      case "flags":
        return flags(this.#unsigned(2 ** type.names.length), type.names);
      case "enum": {
        const tagged = this.#tagged(type.names.map((name) => [name, null]));
        return { ...tagged, load: (view, at) => tagged.load(view, at).tag };
      }
      case "option":
        return this.#option(type.of);
      default:
        return this.#tagged(type.cases);
    }
  }

  /** @param {number} values How many it must tell apart. */
  #unsigned(values) {
    return this.#scalar(values <= 2 ** 8 ? "u8" : values <= 2 ** 16 ? "u16" : "u32");
  }

  /**
   * @param {[name: string, payload: Type | null][]} cases
   * @returns {Codec}
   */
  #tagged(cases) {
    const tag = this.#unsigned(cases.length);
    const payloads = cases.map(([, payload]) => (payload === null ? undefined : this.of(payload)));
    const payloadAlign = Math.max(...payloads.map((payload) => payload?.align ?? 1));
    const [start, align] = [alignTo(tag.size, payloadAlign), Math.max(tag.align, payloadAlign)];
    const names = cases.map(([name]) => name);
    const folded = names.map(fold);
    return {
      size: alignTo(start + Math.max(...payloads.map((payload) => payload?.size ?? 0)), align),
      align,
      load(view, at) {
        const index = tag.load(view, at);
        const payload = payloads[index];
        return payload ? { tag: names[index], val: payload.load(view, at + start) } : { tag: names[index] };
      },
      store(view, at, value) {
        const name = typeof value === "string" ? value : value?.tag;
        let index = names.indexOf(name);
        if (index < 0 && typeof name === "string") index = folded.indexOf(fold(name));
        if (index < 0) throw new Misfit(`one of the cases ${names.map((it) => `"${it}"`).join(", ")}`, value);
        tag.store(view, at, index);
        const payload = payloads[index];
        if (payload) storeWithin(".val", payload, view, at + start, value.val);
      },
    };
  }

  /**
   * @param {Type} inner
   * @returns {Codec}
   */
  #option(inner) {
    const tagged = this.#tagged(Object.entries({ none: null, some: inner }));
    // Null cannot stand for two kinds of none, so the outer `some` of two options keeps its tag.
    if (typeof inner === "number" && this.#types[inner].kind === "option") {
      return {
        ...tagged,
        load: (view, at) => (view.getUint8(at) === 0 ? null : tagged.load(view, at)),
        store: (view, at, value) => tagged.store(view, at, value ?? "none"),
      };
    }
    const some = this.of(inner);
    return {
      ...tagged,
      load: (view, at) => (view.getUint8(at) === 0 ? null : some.load(view, at + tagged.align)),
      store(view, at, value) {
        if (value === null || value === undefined) return;
        view.setUint8(at, 1);
        some.store(view, at + tagged.align, value);
      },
    };
  }
}

/** @type {(label: string | number, codec: Codec, view: DataView, at: number, value: unknown) => void} */
function storeWithin(label, codec, view, at, value) {
  try {
    codec.store(view, at, value);
  } catch (error) {
    if (error instanceof Misfit) error.path = `${typeof label === "number" ? `[${label}]` : label}${error.path}`;
    throw error;
  }
}

/** @type {(codec: Codec, expected: string, fits: (value: unknown) => boolean) => Codec} */
const checked = (codec, expected, fits) => ({
  ...codec,
  store(view, at, value) {
    if (!fits(value)) throw new Misfit(expected, value);
    codec.store(view, at, value);
  },
});

/**
 * @param {{ key: string | number, label: string, codec: Codec }[]} parts
 * @param {() => any} empty
 * @returns {Codec}
 */
function struct(parts, empty) {
  let end = 0;
  const members = parts.map((part) => {
    const offset = alignTo(end, part.codec.align);
    end = offset + part.codec.size;
    return { ...part, offset, inherited: Reflect.get(Object.prototype, part.key) };
  });
  const align = Math.max(1, ...parts.map(({ codec }) => codec.align));
  return {
    size: alignTo(end, align),
    align,
    load(view, at) {
      const value = empty();
      for (const { key, codec, offset } of members) value[key] = codec.load(view, at + offset);
      return value;
    },
    store(view, at, value) {
      for (const { key, label, codec, offset, inherited } of members) {
        // A field named `constructor` that was left out is none, not every object's constructor.
        const member = value[key];
        storeWithin(label, codec, view, at + offset, member === inherited ? undefined : member);
      }
    },
  };
}

/**
 * An address and a count of items.
 * @param {number} word The room that each of the two takes.
 * @param {number} itemSize
 * @param {number} itemAlign
 * @param {(bytes: Uint8Array) => unknown} decode
 * @param {(value: any) => Uint8Array} encode
 * @returns {Codec}
 */
function span(word, itemSize, itemAlign, decode, encode) {
  return {
    size: 2 * word,
    align: word,
    load: (view, at) => decode(take(view.getUint32(at, true), view.getUint32(at + word, true) * itemSize, itemAlign)),
    store(view, at, value) {
      const bytes = encode(value);
      view.setUint32(at, place(bytes), true);
      view.setUint32(at + word, bytes.length / itemSize, true);
    },
  };
}

/** @type {(word: number, item: Codec) => Codec} */
function list(word, item) {
  /** @param {Uint8Array} bytes */
  function decode(bytes) {
    const [view, items] = [viewOf(bytes), /** @type {unknown[]} */ ([])];
    for (let at = 0; at < bytes.length; at += item.size) items.push(item.load(view, at));
    return items;
  }
  /** @param {any} value */
  function encode(value) {
    if (!isObject(value) || !(Symbol.iterator in value)) throw new Misfit("an array", value);
    const items = [...value];
    const bytes = new Uint8Array(items.length * item.size);
    const view = viewOf(bytes);
    for (let index = 0; index < items.length; index++) storeWithin(index, item, view, index * item.size, items[index]);
    return bytes;
  }
  return span(word, item.size, item.align, decode, encode);
}

/** @type {(bits: Codec, names: string[]) => Codec} */
const flags = (bits, names) => ({
  ...bits,
  load(view, at) {
    const set = bits.load(view, at);
    return Object.fromEntries(names.map((name, bit) => [name, ((set >>> bit) & 1) === 1]));
  },
  store(view, at, value) {
    const given = Array.isArray(value) ? value : isObject(value) && Object.keys(value).filter((key) => value[key]);
    if (!given || !given.every((name) => names.includes(name))) {
      throw new Misfit(`an object with the flags ${names.join(", ")}`, value);
    }
    bits.store(view, at, given.reduce((set, name) => set | (1 << names.indexOf(name)), 0) >>> 0);
  },
});

/** @param {Uint8Array} bytes */
const toText = (bytes) => String(native.decodeUtf8(bytes, false));

/** @param {unknown} value */
function fromText(value) {
  if (typeof value !== "string") throw new Misfit("a string", value);
  return native.encodeUtf8(value);
}

/** @param {unknown} value */
function fromJson(value) {
  try {
    return native.encodeUtf8(value === null || value === undefined ? "null" : argumentsToJson("", value));
  } catch (error) {
    throw error instanceof TypeError ? new Misfit("JSON, with no cycle or promise in it", value) : error;
  }
}

/** @param {any} value */
function fromBase64(value) {
  try {
    return typeof value === "string" ? Uint8Array.fromBase64(value) : bytesOf(value);
  } catch {
    throw new Misfit("a Uint8Array, or bytes in base64", value);
  }
}
