// Runs the independent verifier, and forges exports as someone who holds the host's key could.
import { spawnSync } from "node:child_process";
import { createHash, createPrivateKey, createPublicKey, sign } from "node:crypto";
import { join } from "node:path";
import { root } from "./paths.js";

export const verifier = join(root, "verifier/verify-export.mjs");
const PKCS8_PREFIX = "302e020100300506032b657004220420";

export function verify(text, ...args) {
  return spawnSync(process.execPath, [verifier, "-", ...args], { input: text, encoding: "utf8" });
}

export const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
export const salted = (salt, text) => sha256(Buffer.from(salt, "hex"), text ?? "");
export const toLines = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
export const toText = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

export class Signer {
  #key;

  constructor(seed) {
    this.#key = createPrivateKey({ key: Buffer.from(PKCS8_PREFIX + seed, "hex"), format: "der", type: "pkcs8" });
    this.public = Buffer.from(createPublicKey(this.#key).export({ format: "jwk" }).x, "base64url").toString("hex");
  }

  sign(...statement) {
    return sign(null, Buffer.from(statement.map((line) => `${line}\n`).join("")), this.#key).toString("hex");
  }

  /** Makes the seal fit the other lines, so that it hides no other fault. `end` overrides what it says. */
  seal(lines, end = {}) {
    const body = lines.filter(({ type }) => type !== "seal");
    const { seq, hash } = { ...body.findLast(({ type }) => type === "entry"), ...end };
    const digest = sha256(toText(body));
    const signature = this.sign("witmoot export 1", lines[0].store, seq, hash, digest);
    return toText([...body, { type: "seal", seq, hash, digest, signature }]);
  }

  /** Links and hashes every entry anew, and moves the signed points to the chain's end. */
  rewrite(lines) {
    let last = { seq: 0, hash: "0".repeat(64) };
    for (const entry of lines.filter(({ type }) => type === "entry")) {
      entry.body = JSON.stringify({ ...JSON.parse(entry.body), prev: last.hash });
      entry.hash = sha256(entry.body);
      last = entry;
    }
    for (const point of lines.filter(({ type }) => type === "checkpoint" || type === "verified")) {
      const { seq, hash } = last;
      Object.assign(point, { seq, hash, signature: this.sign(`witmoot ${point.type} 1`, lines[0].store, seq, hash) });
    }
    lines[0].key = this.public;
    return this.seal(lines);
  }
}
