// Rewrites a Hugging Face checkpoint of SmolLM2 as the GGUF file that llama.cpp loads.
import assert from "node:assert/strict";

const ALIGNMENT = 32;
const TENSOR_TYPES = { f32: 0, bf16: 30 };
const TOKEN_TYPES = { normal: 1, control: 3 };

const LAYER_NAMES = {
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};
const OTHER_NAMES = { "model.embed_tokens": "token_embd", "model.norm": "output_norm", lm_head: "output" };

const bytesOf = (typed) => Buffer.from(typed.buffer);
const u32 = (number) => bytesOf(Uint32Array.of(number));
const u64 = (number) => bytesOf(BigUint64Array.of(BigInt(number)));
const text = (string) => Buffer.concat([u64(Buffer.byteLength(string)), Buffer.from(string)]);
const padding = (length) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);

/** Each type of metadata, with its number in the format and its encoder. */
const COUNT = [4, u32];
const INTEGER = [5, (number) => bytesOf(Int32Array.of(number))];
const FLOAT = [6, (number) => bytesOf(Float32Array.of(number))];
const FLAG = [7, (flag) => Buffer.of(Number(flag))];
const TEXT = [8, text];
const listOf = ([type, encode]) => [9, (items) => Buffer.concat([u32(type), u64(items.length), ...items.map(encode)])];

/** The first three are the checkpoint's JSON files, and `weights` its safetensors. Gives the file's parts. */
export function toGguf({ config, tokenizer, tokenizerConfig, weights }) {
  const [entries, tensors] = [metadata(config, tokenizer, tokenizerConfig), readTensors(weights, config)];
  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, [type, encode], value] of entries) head.push(text(key), u32(type), encode(value));
  const body = [];
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    head.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    body.push(data, padding(data.length));
    offset += data.length + body.at(-1).length;
  }
  const header = Buffer.concat(head);
  return [header, padding(header.length), ...body];
}

function metadata(config, { model, added_tokens: added }, { chat_template: template }) {
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added.filter((token) => token.special).map((token) => token.id));
  const types = tokens.map((_, id) => (special.has(id) ? TOKEN_TYPES.control : TOKEN_TYPES.normal));
  return [
    ["general.architecture", TEXT, "llama"],
    ["llama.block_count", COUNT, config.num_hidden_layers],
    ["llama.context_length", COUNT, config.max_position_embeddings],
    ["llama.embedding_length", COUNT, config.hidden_size],
    ["llama.feed_forward_length", COUNT, config.intermediate_size],
    ["llama.attention.head_count", COUNT, config.num_attention_heads],
    ["llama.attention.head_count_kv", COUNT, config.num_key_value_heads],
    ["llama.attention.layer_norm_rms_epsilon", FLOAT, config.rms_norm_eps],
    ["llama.rope.freq_base", FLOAT, config.rope_theta],
    ["tokenizer.ggml.model", TEXT, "gpt2"],
    ["tokenizer.ggml.pre", TEXT, "smollm"],
    ["tokenizer.ggml.tokens", listOf(TEXT), tokens],
    ["tokenizer.ggml.token_type", listOf(INTEGER), types],
    ["tokenizer.ggml.merges", listOf(TEXT), model.merges.map((merge) => [merge].flat().join(" "))],
    ["tokenizer.ggml.bos_token_id", COUNT, config.bos_token_id],
    ["tokenizer.ggml.eos_token_id", COUNT, config.eos_token_id],
    ["tokenizer.ggml.add_bos_token", FLAG, false],
    ["tokenizer.chat_template", TEXT, template],
  ];
}

function readTensors(weights, config) {
  const start = 8 + Number(weights.readBigUInt64LE());
  const listed = Object.entries(JSON.parse(weights.toString("utf8", 8, start))).filter(([, { dtype }]) => dtype);
  return listed.map(([source, { dtype, shape, data_offsets: ends }]) => {
    const [, layer, part] = /^(?:model\.layers\.(\d+)\.)?(.*)\.weight$/.exec(source);
    const short = layer ? LAYER_NAMES[part] : OTHER_NAMES[part];
    assert.ok(short && dtype === "BF16", `${source} (${dtype}) is not a tensor of SmolLM2`);
    const [name, data] = [
      `${layer ? `blk.${layer}.` : ""}${short}.weight`,
      weights.subarray(start + ends[0], start + ends[1]),
    ];
    if (shape.length === 1) return { name, shape, type: TENSOR_TYPES.f32, data: widen(data) };
    const heads = { attn_q: config.num_attention_heads, attn_k: config.num_key_value_heads }[short];
    return { name, shape, type: TENSOR_TYPES.bf16, data: heads ? pairRows(data, shape[0], heads) : data };
  });
}

/** A bfloat16 is the upper half of a float. */
function widen(data) {
  return bytesOf(Uint32Array.from({ length: data.length / 2 }, (_, index) => data.readUInt16LE(2 * index) << 16));
}

/** Transformers rotates each row of a head with the one half a head on, and llama.cpp with its neighbour. */
function pairRows(data, rows, heads) {
  const [rowBytes, perHead] = [data.length / rows, rows / heads];
  const row = (_, index) => {
    const within = index % perHead;
    const source = index - within + (within % 2) * (perHead / 2) + Math.floor(within / 2);
    return data.subarray(source * rowBytes, (source + 1) * rowBytes);
  };
  return Buffer.concat(Array.from({ length: rows }, row));
}
