#!/usr/bin/env node
// Verifies a Witmoot export. Written from docs/export.md alone, so that it shares no mistake with the exporter.
import { Buffer, isUtf8 } from "node:buffer";
import { createHash, createPublicKey, verify } from "node:crypto";
import { createReadStream } from "node:fs";
import process from "node:process";
import { parseArgs } from "node:util";

const USAGE = "usage: node verify-export.mjs FILE --key KEY [--anchor SEQ:HASH]...";
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

class Fault extends Error {}
let lineNumber = 0;

// Reasons never quote the file's text, which could drive the auditor's terminal.
function check(holds, rule, reason, line = lineNumber) {
  if (!holds) throw new Fault(`${rule}: line ${line}: ${reason}`);
}

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const saltedHash = (salt, text) => createHash("sha256").update(salt, "hex").update(text).digest("hex");

// Form

// A lone surrogate has no UTF-8: it would hash as U+FFFD, and two texts would share a hash.
const isText = (value) => typeof value === "string" && value.isWellFormed();
const isNumber = (value) => Number.isSafeInteger(value) && value >= 0;
const isBoolean = (value) => typeof value === "boolean";
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isTime = (value) => isText(value) && /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.test(value);
const hexOf = (bytes) => (value) => isText(value) && value.length === 2 * bytes && !/[^0-9a-f]/.test(value);
const [isSalt, isId, isHash, isKey, isSignature] = [hexOf(16), hexOf(16), hexOf(32), hexOf(32), hexOf(64)];
const nullOr = (test) => (value) => value === null || test(value);
const optional = (test) => (value) => value === undefined || test(value);
const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
const isNaming = (value) =>
  Array.isArray(value) && value.length === 3 && isNumber(value[0]) && isNumber(value[1]) && isHash(value[2]);

const POINT = { seq: isNumber, hash: isHash, signature: isSignature };
const FIELDS = {
  header: { project: isText, store: isId, time: isTime, key: isKey },
  checkpoint: POINT,
  verified: POINT,
  entry: { seq: isNumber, hash: isHash, body: isText, summary: nullOr(isText), salt: nullOr(isSalt) },
  version: {
    seq: isNumber,
    position: isNumber,
    collection: isText,
    key: isText,
    redacted: isBoolean,
    salt: isSalt,
    body: nullOr(isText),
  },
  seal: { ...POINT, digest: isHash },
  body: { seq: isNumber, prev: isHash, summaryHash: isHash, changes: listOf(isObject), extensions: optional(isObject) },
  change: { collection: isText, key: isText, hash: isHash, deleted: optional(isBoolean) },
  redaction: { entry: isNumber, versions: listOf(isNaming) },
  erasure: { summaries: listOf(isNumber), versions: listOf(isNaming) },
};
const MAY_FOLLOW = {
  start: ["header"],
  header: ["checkpoint"],
  checkpoint: ["verified", "entry", "seal"],
  verified: ["entry", "seal"],
  entry: ["version", "entry", "seal"],
  version: ["version", "entry", "seal"],
};

function checkFields(object, kind) {
  check(isObject(object), "form", `the ${kind} is not an object`);
  for (const [name, test] of Object.entries(FIELDS[kind])) {
    check(test(object[name]), "form", `the ${kind}'s "${name}" is missing or malformed`);
  }
}

function parseObject(json, what) {
  let value;
  try {
    value = JSON.parse(json);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  check(isObject(value), "form", `${what} is not a JSON object`);
  check(!repeatsName(json), "form", `${what} repeats a name in an object`);
  return value;
}

// JSON.parse keeps the last of two equal names, where another reader may show the first. Takes valid JSON only.
function repeatsName(json) {
  const openObjects = [];
  let stringStart, stringEnd;
  for (let at = 0; at < json.length; at++) {
    if (json[at] === "{") openObjects.push(new Set());
    else if (json[at] === "}") openObjects.pop();
    else if (json[at] === '"') {
      stringStart = at++;
      while (json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
      stringEnd = at + 1;
    } else if (json[at] === ":") {
      const name = JSON.parse(json.slice(stringStart, stringEnd));
      if (openObjects.at(-1).has(name)) return true;
      openObjects.at(-1).add(name);
    }
  }
  return false;
}

// Yields each line's bytes with its line feed. node:readline would hide carriage returns and bad UTF-8.
async function* splitLines(input) {
  const pieces = [];
  for await (let chunk of input) {
    for (let end; (end = chunk.indexOf(LINE_FEED) + 1) > 0; chunk = chunk.subarray(end)) {
      yield Buffer.concat([...pieces.splice(0), chunk.subarray(0, end)]);
    }
    if (chunk.length > 0) pieces.push(chunk);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces);
}

function parseLine(bytes, previousType) {
  check(previousType !== "seal", "form", "something follows the seal");
  check(bytes.at(-1) === LINE_FEED, "form", "the line does not end with a line feed");
  check(!bytes.includes(CARRIAGE_RETURN), "form", "the line has a carriage return");
  check(isUtf8(bytes), "form", "the line is not UTF-8, as when a shell redirects an export and makes it UTF-16");
  const json = bytes.toString();
  check(!json.startsWith("\ufeff"), "form", "the line starts with a byte-order mark");
  const line = parseObject(json, "the line");
  const allowed = MAY_FOLLOW[previousType];
  check(allowed.includes(line.type), "form", `the line's type must be ${allowed.join(" or ")}`);
  return line;
}

// Rules

class Audit {
  head = { seq: 0, hash: "0".repeat(64) };
  changes = []; // of the entry at the head
  nextPosition = 0;
  versionCount = 0;
  erasedSummaries = new Map(); // by seq
  redactedVersions = new Map(); // by "seq:position"
  erasedSinceAnchor = [];

  constructor(key, anchors) {
    this.key = key;
    this.anchors = anchors;
    this.points = anchors.map((anchor) => ({ ...anchor, name: "an anchor" }));
  }

  onHeader(line) {
    // These come first, since another version may have other fields.
    check(line.format === "witmoot-export", "header", 'the format is not "witmoot-export"');
    check(line.version === 1, "header", "the version is not 1");
    checkFields(line, "header");
    check(line.key === this.key, "header", "the key is not the one that you expected");
    this.header = line;
    this.checkPointsAtHead();
  }

  onPoint(line) {
    checkFields(line, line.type);
    check(this.isSigned(line, line.type), "points", `the signature of the ${line.type} line does not hold`);
    if (line.type === "checkpoint") this.checkpoint = line.seq;
    this.points.push({ seq: line.seq, hash: line.hash, name: `the ${line.type} line` });
    this.checkPointsAtHead();
  }

  onEntry(line) {
    this.checkNoVersionIsMissing();
    checkFields(line, "entry");
    check(line.seq === this.head.seq + 1, "chain", `expected entry ${this.head.seq + 1}, found ${line.seq}`);
    check(sha256(line.body) === line.hash, "chain", "the body does not hash to the line's hash");
    const body = parseObject(line.body, "the entry's body");
    checkFields(body, "body");
    for (const change of body.changes) checkFields(change, "change");
    check(body.seq === line.seq, "chain", "the body's seq is not the line's");
    check(body.prev === this.head.hash, "chain", "prev is not the hash of the entry before");

    // Before this entry's own summary is noted, so that it can name only earlier ones.
    this.noteNamings(line.seq, body.extensions ?? {});
    check((line.summary === null) === (line.salt === null), "summaries", "only one of summary and salt is null");
    if (line.summary === null) this.erasedSummaries.set(line.seq, { lineNumber, named: false });
    else check(saltedHash(line.salt, line.summary) === body.summaryHash, "summaries", "the summary has another hash");

    this.head = { seq: line.seq, hash: line.hash };
    this.changes = body.changes;
    this.nextPosition = 0;
    this.checkPointsAtHead();
  }

  onVersion(line) {
    checkFields(line, "version");
    const position = this.nextPosition++;
    const change = this.changes[position];
    check(change, "versions", `entry ${this.head.seq} has more version lines than changes`);
    check(line.seq === this.head.seq, "versions", `expected seq ${this.head.seq}, found ${line.seq}`);
    check(line.position === position, "versions", `expected position ${position}, found ${line.position}`);
    check(line.collection === change.collection, "versions", "the collection is not the change's");
    check(line.key === change.key, "versions", "the key is not the change's");
    check((line.body === null) === (change.deleted === true), "versions", "a deletion, and only that, has a null body");
    const hash = saltedHash(line.salt, line.body ?? "");
    if (line.redacted) this.redactedVersions.set(`${line.seq}:${position}`, { lineNumber, hash, namedHash: null });
    else check(hash === change.hash, "records", "the body's salted hash is not the change's hash");
    this.versionCount++;
  }

  onSeal(line, bytes, digest) {
    this.checkNoVersionIsMissing();
    checkFields(line, "seal");
    this.checkAllErasedTextIsNamed();
    for (const { seq, name } of this.points) {
      check(seq <= this.head.seq, "points", `the chain ends at ${this.head.seq}, but ${name} names entry ${seq}`);
    }
    check(line.seq === this.head.seq && line.hash === this.head.hash, "seal", "the seal is not at the chain's end");
    check(line.digest === digest, "seal", "the digest is not that of the bytes before the seal");
    check(this.isSigned(line, "export", line.digest), "seal", "the signature does not hold");
    const spelling = JSON.stringify(line, ["type", "seq", "hash", "digest", "signature"]);
    check(bytes.toString() === `${spelling}\n`, "seal", "the line is not spelt in the one way that a seal may be");
  }

  isSigned({ seq, hash, signature }, purpose, ...more) {
    const statement = [`witmoot ${purpose} 1`, this.header.store, seq, hash, ...more].join("\n") + "\n";
    const jwk = { kty: "OKP", crv: "Ed25519", x: Buffer.from(this.key, "hex").toString("base64url") };
    const publicKey = createPublicKey({ key: jwk, format: "jwk" });
    return verify(null, Buffer.from(statement), publicKey, Buffer.from(signature, "hex"));
  }

  checkPointsAtHead() {
    for (const { seq, hash, name } of this.points) {
      if (seq === this.head.seq) check(hash === this.head.hash, "points", `${name} has another hash for entry ${seq}`);
    }
  }

  checkNoVersionIsMissing() {
    check(this.nextPosition === this.changes.length, "versions", `entry ${this.head.seq} lacks a version line`);
  }

  noteNamings(by, extensions) {
    const reached = new Set();
    for (const kind of ["redaction", "erasure"]) {
      const extension = extensions[kind];
      if (extension === undefined) continue;
      checkFields(extension, kind);
      for (const seq of kind === "redaction" ? [extension.entry] : extension.summaries) {
        const summary = this.erasedSummaries.get(seq);
        check(summary, "erasures", `the ${kind} names ${seq}, which is no earlier entry with a null summary`);
        summary.named = true;
        reached.add(seq);
      }
      for (const [seq, position, hash] of extension.versions) {
        const version = this.redactedVersions.get(`${seq}:${position}`);
        check(version, "erasures", `the ${kind} names ${seq}:${position}, which is no earlier redacted version`);
        version.namedHash = hash;
        reached.add(seq);
      }
    }
    const entries = [...reached].filter((seq) => this.anchors.some((anchor) => seq <= anchor.seq && anchor.seq < by));
    if (entries.length > 0) this.erasedSinceAnchor.push({ by, entries: entries.sort((a, b) => a - b) });
  }

  checkAllErasedTextIsNamed() {
    for (const { named, lineNumber: line } of this.erasedSummaries.values()) {
      check(named, "erasures", "the summary is null, but no later entry names it", line);
    }
    for (const { hash, namedHash, lineNumber: line } of this.redactedVersions.values()) {
      check(namedHash !== null, "erasures", "the version is redacted, but no later entry names it", line);
      check(hash === namedHash, "erasures", "the body's salted hash is not the one in its last naming", line);
    }
  }

  report() {
    return {
      project: this.header.project,
      store: this.header.store,
      entries: this.head.seq,
      versions: this.versionCount,
      erasedSummaries: this.erasedSummaries.size,
      redactedVersions: this.redactedVersions.size,
      erasedSinceAnchor: this.erasedSinceAnchor,
      checkpoint: this.checkpoint,
      anchor: `${this.head.seq}:${this.head.hash}`,
    };
  }
}

async function verifyExport(input, key, anchors) {
  const audit = new Audit(key, anchors);
  const bytesSoFar = createHash("sha256");
  let previousType = "start";
  for await (const bytes of splitLines(input)) {
    lineNumber++;
    const line = parseLine(bytes, previousType);
    if (line.type === "header") audit.onHeader(line);
    else if (line.type === "entry") audit.onEntry(line);
    else if (line.type === "version") audit.onVersion(line);
    else if (line.type === "seal") audit.onSeal(line, bytes, bytesSoFar.copy().digest("hex"));
    else audit.onPoint(line);
    bytesSoFar.update(bytes);
    previousType = line.type;
  }
  check(previousType === "seal", "form", "the file ends without a seal", lineNumber + 1);
  return audit.report();
}

// Command line

function parseAnchor(text) {
  const [, seq, hash] = /^(\d+):([0-9a-f]{64})$/.exec(text.toLowerCase()) ?? [];
  if (!isNumber(Number(seq))) throw new Error(`--anchor takes a number, a colon and 64 hex digits\n${USAGE}`);
  return { seq: Number(seq), hash };
}

function readArguments() {
  const repeatable = { type: "string", multiple: true, default: [] };
  const { values, positionals } = parseArgs({
    options: { key: repeatable, anchor: repeatable, help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  if (values.help) throw new Error(USAGE);
  const key = values.key[0]?.toLowerCase();
  if (positionals.length !== 1) throw new Error(`give one FILE, or - for standard input\n${USAGE}`);
  if (values.key.length !== 1 || !isKey(key)) throw new Error(`give one --key, of 64 hex digits\n${USAGE}`);
  return { file: positionals[0], key, anchors: values.anchor.map(parseAnchor) };
}

// JSON.stringify leaves these as they are, and a terminal may act on them.
const escapeControls = (json) =>
  json.replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

try {
  const { file, key, anchors } = readArguments();
  const report = await verifyExport(file === "-" ? process.stdin : createReadStream(file), key, anchors);
  process.stdout.write(`${escapeControls(JSON.stringify(report))}\n`);
} catch (error) {
  const isFault = error instanceof Fault;
  const place = lineNumber > 0 ? `cannot read on from line ${lineNumber}: ` : "";
  process.stderr.write(`${isFault ? "FAILED: " : place}${error.message}\n`);
  process.exitCode = isFault ? 1 : 2;
}
