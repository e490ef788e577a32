// How a set of fixtures is laid out, for the command that makes one and the test that opens them all.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { root } from "../mcp/support/paths.js";

export const setsFolder = join(root, "tests/fixtures/versions");
/** The seed of the host's key and of the publisher's, so that no set has to hold a key. */
export const ZERO_SEED = "0".repeat(64);

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());

export function writeFile(path, content) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}

export const giveHostKey = (folder) => writeFile(join(folder, "home/keys/host.key"), ZERO_SEED);

/** Binary files are compressed, and text stays readable. */
export function keep(set, name, content) {
  if (content.includes(0)) writeFile(join(set, `${name}.gz`), gzipSync(content, { level: 9 }));
  else writeFile(join(set, name), content);
}

/** Lays a set out in `folder`, whose `home` is then a Witmoot home. */
export function unpack(set, folder) {
  for (const name of filesUnder(set)) {
    const content = readFileSync(join(set, name));
    writeFile(join(folder, name.replace(/\.gz$/, "")), name.endsWith(".gz") ? gunzipSync(content) : content);
  }
  giveHostKey(folder);
}

/** What a check compares: a script's result, a command's JSON, or for any other output, only that it succeeded. */
export function answerOf(args, output) {
  if (args[0] === "exec") return JSON.parse(output).result;
  return args.includes("--json") ? JSON.parse(output) : undefined;
}
