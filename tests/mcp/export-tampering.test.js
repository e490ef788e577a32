// What the verifier must refuse. Most of these are sealed again with the host's own key, so that each rule has to hold alone.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { salted, sha256, Signer, toLines, toText, verifier, verify } from "./support/exports.js";
import { Home } from "./support/home.js";

const stranger = new Signer("11".repeat(32));
const SALT = "ab".repeat(16);
const flipped = (hex) => (hex[0] === "0" ? "1" : "0") + hex.slice(1);

/** The signature's equation still holds for it. */
function plusGroupOrder(signature) {
  const reversed = (hex) => Buffer.from(hex, "hex").reverse().toString("hex");
  const sum = BigInt(`0x${reversed(signature.slice(64))}`) + 2n ** 252n + 27742317777372353535851937790883648493n;
  return signature.slice(0, 64) + reversed(sum.toString(16).padStart(64, "0"));
}

/** A fresh copy of the export's lines, with names for those that are tampered with. */
function open(text) {
  const lines = toLines(text);
  const find = (type, matches = () => true) => lines.find((line) => line.type === type && matches(line));
  const entry = find("entry", ({ summary }) => summary?.includes("Pay 100"));
  const at = (seq) => lines.findIndex((line) => line.type === "entry" && line.seq === seq);
  return {
    lines,
    entry,
    header: lines[0],
    seal: lines.at(-1),
    checkpoint: find("checkpoint"),
    verified: find("verified"),
    record: find("version", ({ seq, body }) => seq === entry.seq && body.includes("Pay 100")),
    deletion: find("version", ({ body }) => body === null),
    remainder: find("version", ({ redacted }) => redacted),
    erased: find("entry", ({ summary }) => summary === null),
    redaction: find("entry", ({ body }) => JSON.parse(body).extensions?.redaction),
    lastSeq: lines.at(-1).seq,
    at,
    remove: (line) => lines.splice(lines.indexOf(line), 1),
    /** Takes out an entry with its versions. */
    lift: (seq) => lines.splice(at(seq), (at(seq + 1) < 0 ? lines.length - 1 : at(seq + 1)) - at(seq)),
  };
}

function editBody(entry, edit) {
  const body = JSON.parse(entry.body);
  edit(body);
  entry.body = JSON.stringify(body);
  entry.hash = sha256(entry.body);
}

function forgeRecord({ entry, record }) {
  record.body = record.body.replace("100", "900");
  editBody(entry, (body) => (body.changes[record.position].hash = salted(record.salt, record.body)));
}

/** By someone with no key: what was done to the file's text, and the rules that may name it. */
const TO_TEXT = [
  ["empty", "form", () => ""],
  ["cut in the middle of a line", "form", (text) => text.slice(0, text.length >> 1)],
  ["no last line feed", "form", (text) => text.trimEnd()],
  ["no seal", "form|seal", (text) => toText(toLines(text).slice(0, -1))],
  ["a line after the seal", "form", (text) => text + toText(toLines(text).slice(-1))],
  ["a blank line", "form", (text) => text.replace("\n", "\n\n")],
  ["CRLF", "form", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte-order mark", "form", (text) => `\ufeff${text}`],
  ["UTF-16", "form", (text) => Buffer.from(text, "utf16le")],
  ["a line that is no object", "form", (text) => text.replace("\n", "\nnull\n")],
  ["another project's name", "seal", (text) => text.replace("_default", "another")],
  ["a note added to the seal", "seal", (text) => text.replace(/}\n$/, ',"note":"approved"}\n')],
  ["the seal's number spelt another way", "seal", (text) => text.replace(/("seal","seq":\d+)/, "$1.0")],
  ["a name given twice", "form", (text) => text.replace('"summary":"', '"summary":"Nothing","summary":"')],
  ["a space between fields", "seal", (text) => text.replace('"entry",', '"entry", ')],
];
/** By someone with no key, to its lines. */
const UNSEALED = [
  ["the seal's signature", "seal", ({ seal }) => (seal.signature = flipped(seal.signature))],
  ["the seal's signature in a second form", "seal", ({ seal }) => (seal.signature = plusGroupOrder(seal.signature))],
  [
    "the seal's digest made to fit",
    "seal",
    ({ header, seal, lines }) => {
      header.time = "2001-01-01T00:00:00Z";
      seal.digest = sha256(toText(lines.slice(0, -1)));
    },
  ],
  [
    "the checkpoint's signature as the seal's",
    "seal",
    ({ seal, checkpoint }) => (seal.signature = checkpoint.signature),
  ],
];
/** By the key's holder, who seals the file again. */
const RESEALED = [
  ["a later format", "header", ({ header }) => (header.version = 2)],
  ["another store's id", "points", ({ header }) => (header.store = flipped(header.store))],
  ["an unknown type of line", "form", ({ lines }) => lines.splice(3, 0, { type: "note" })],
  ["no checkpoint", "form", (it) => it.remove(it.checkpoint)],
  ["the checkpoint's signature", "points", ({ checkpoint }) => (checkpoint.signature = flipped(checkpoint.signature))],
  [
    "the checkpoint passed off as a verification",
    "points",
    (it) => Object.assign(it.verified, it.checkpoint, { type: "verified" }),
  ],
  [
    "an entry's caller edited",
    "chain",
    ({ entry }) => (entry.body = entry.body.replace('"identity":"', '"identity":"not ')),
  ],
  [
    "an entry edited and hashed anew",
    "chain",
    ({ entry }) => editBody(entry, (body) => (body.caller.authenticated = true)),
  ],
  ["an entry dropped", "chain", (it) => it.lift(it.entry.seq)],
  ["the first entry dropped", "chain", (it) => it.lift(1)],
  [
    "an entry repeated",
    "chain",
    (it) => {
      const [place, lifted] = [it.at(it.entry.seq), it.lift(it.entry.seq)];
      it.lines.splice(place, 0, ...lifted, ...lifted);
    },
  ],
  [
    "two entries swapped",
    "chain",
    (it) => {
      const lifted = it.lift(it.entry.seq);
      it.lines.splice(it.at(it.entry.seq + 2), 0, ...lifted);
    },
  ],
  ["the tail cut", "points", (it) => it.lift(it.lastSeq)],
  [
    "the last entry replaced",
    "points",
    (it) => editBody(it.lines[it.at(it.lastSeq)], (body) => (body.persona = "other")),
  ],
  ["a summary edited", "summaries", ({ entry }) => (entry.summary = "Nothing happened")],
  ["half a character in a summary", "form", ({ entry }) => (entry.summary += "\ud800")],
  ["a line feed in the store's id", "form", ({ header }) => (header.store += "\n1")],
  ["a summary gone, and its salt kept", "summaries", ({ entry }) => (entry.summary = null)],
  ["a summary gone with no redaction", "erasures", ({ entry }) => Object.assign(entry, { summary: null, salt: null })],
  [
    "a summary made up for a redacted entry",
    "summaries",
    ({ erased }) => Object.assign(erased, { summary: "x", salt: SALT }),
  ],
  [
    "a summary's start moved into its salt",
    "form|summaries",
    ({ entry }) => {
      entry.salt += Buffer.from(entry.summary[0]).toString("hex");
      entry.summary = entry.summary.slice(1);
    },
  ],
  ["a record edited", "records", ({ record }) => (record.body = record.body.replace("100", "900"))],
  ["a record forged, with its entry", "chain", forgeRecord],
  [
    "a record's start moved into its salt",
    "form|records",
    ({ record }) => {
      Object.assign(record, { salt: `${record.salt}7b`, body: record.body.slice(1) });
    },
  ],
  ["a record dropped", "versions", (it) => it.remove(it.record)],
  ["the last record dropped", "versions", ({ lines }) => lines.splice(-2, 1)],
  [
    "a record added",
    "versions",
    (it) => {
      const position = JSON.parse(it.entry.body).changes.length;
      it.lines.splice(it.at(it.entry.seq + 1), 0, { ...it.record, position, key: "planted" });
    },
  ],
  ["a record under another key", "versions", ({ record }) => (record.key += "x")],
  ["a record in another collection", "versions", ({ record }) => (record.collection = "vars/values")],
  ["a record at another position", "versions", ({ record }) => (record.position += 1)],
  ["a deletion turned into an empty record", "versions", ({ deletion }) => (deletion.body = "")],
  [
    "a forged record marked as redacted",
    "erasures",
    ({ record }) => Object.assign(record, { redacted: true, body: "{}" }),
  ],
  [
    "what a redaction left, edited",
    "erasures",
    ({ remainder }) => (remainder.body = remainder.body.replace("[redacted]", "x")),
  ],
  ["a redacted record passed off as whole", "records", ({ remainder }) => (remainder.redacted = false)],
];
/** By the key's holder, who writes the whole chain anew. */
const REWRITTEN = [
  [
    "a redaction that is not on the chain",
    "erasures",
    ({ redaction }) => editBody(redaction, (body) => delete body.extensions),
  ],
  [
    "a redaction that names a whole record",
    "erasures",
    ({ redaction, record: { seq, position, salt, body } }) =>
      editBody(redaction, ({ extensions }) => extensions.redaction.versions.push([seq, position, salted(salt, body)])),
  ],
  [
    "an erasure that names a summary which is there",
    "erasures",
    ({ redaction, entry }) =>
      editBody(redaction, ({ extensions }) => (extensions.erasure = { summaries: [entry.seq], versions: [] })),
  ],
  [
    "an erasure made ahead of time",
    "erasures",
    (it) => {
      editBody(it.redaction, ({ extensions }) => (extensions.erasure = { summaries: [it.lastSeq], versions: [] }));
      Object.assign(it.lines[it.at(it.lastSeq)], { summary: null, salt: null });
    },
  ],
  ["an entry with another number inside", "chain", ({ entry }) => editBody(entry, (body) => (body.seq += 1))],
];

test("the verifier refuses each kind of tampering, by the rule that it breaks", { timeout: 600_000 }, async (t) => {
  const home = new Home(t);
  await home.run(
    "exec",
    "-e",
    `for (const content of ["A secret to redact", "Pay 100 crowns"]) await tb.thought.forward({ content });
                                await tb.vars.set({ name: "v", value: 1 });
                                await tb.vars.delete({ name: "v" })`,
  );
  await home.run("redact", "1");
  await home.run("verify");
  await home.run("call", "thought.forward", '{"content":"The end"}');
  const text = await home.run("export", "-");
  const host = new Signer(readFileSync(join(home.env.WITMOOT_HOME, "keys/host.key"), "utf8"));
  const { seal } = open(text);
  const anchor = ["--anchor", `${seal.seq}:${seal.hash}`];

  const passes = (file, ...args) => assert.equal(verify(file, "--key", host.public, ...args).status, 0);
  function refuses(what, rules, file, ...args) {
    const { status, stdout, stderr } = verify(file, "--key", host.public, ...args);
    assert.deepEqual([status, stdout], [1, ""], `${what}: ${stderr}`);
    assert.match(stderr, new RegExp(`^FAILED: (${rules}): `), `${what}: ${stderr}`);
  }
  function tampered(tamper, finish) {
    const opened = open(text);
    tamper(opened);
    return finish(opened.lines);
  }
  const [reseal, rewrite] = [(lines) => host.seal(lines), (lines) => host.rewrite(lines)];

  // The forger's tools leave a good file good, so each refusal is of the tampering.
  assert.equal(reseal(toLines(text)), text);
  passes(rewrite(toLines(text)), ...anchor);
  passes(
    tampered(({ entry }) => (entry.later = "A field that it does not know"), reseal),
    ...anchor,
  );

  for (const [what, rules, tamper] of TO_TEXT) refuses(what, rules, tamper(text));
  for (const [table, finish] of [
    [UNSEALED, toText],
    [RESEALED, reseal],
    [REWRITTEN, rewrite],
  ]) {
    for (const [what, rules, tamper] of table) refuses(what, rules, tampered(tamper, finish));
  }
  refuses("a seal that is not at the end", "seal", host.seal(toLines(text), { seq: seal.seq - 1 }));
  refuses("a stranger's chain", "header", stranger.rewrite(toLines(text)));
  refuses("a stranger's seal", "seal", stranger.seal(toLines(text)));

  // Only an anchor shows these two, as the page says.
  for (const file of [tampered(forgeRecord, rewrite), tampered((it) => it.lift(it.lastSeq), rewrite)]) {
    passes(file);
    refuses("a history written anew", "points", file, ...anchor);
  }

  // An erasure can put anything in an anchored record's place, so the auditor is told of it.
  const laundered = tampered(({ lines, record }) => {
    Object.assign(record, { redacted: true, body: record.body.replace("100", "900") });
    const erasure = { summaries: [], versions: [[record.seq, record.position, salted(record.salt, record.body)]] };
    const body = JSON.stringify({
      seq: seal.seq + 1,
      summaryHash: salted(SALT, ""),
      changes: [],
      extensions: { erasure },
    });
    lines.push({ type: "entry", seq: seal.seq + 1, body, salt: SALT, summary: "" });
  }, rewrite);
  const listed = (file) => JSON.parse(verify(file, "--key", host.public, ...anchor).stdout).erasedSinceAnchor;
  assert.deepEqual([listed(text), listed(laundered)], [[], [{ by: seal.seq + 1, entries: [open(text).entry.seq] }]]);
});

test("the verifier tells a mistake of its user's from a bad file", () => {
  const key = ["--key", stranger.public];
  for (const args of [
    [],
    ["-"],
    ["-", "--key", "abc"],
    ["-", ...key, "--anchor", "7"],
    ["-", ...key, "--what"],
    ["absent", ...key],
  ]) {
    const { status, stderr } = spawnSync(process.execPath, [verifier, ...args], { input: "", encoding: "utf8" });
    assert.equal(status, 2, `${args.join(" ")}: ${stderr}`);
  }
});
