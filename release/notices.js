// The licences of the libraries in the binary, most of which ask that their text goes with it.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const IS_NOTICE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
/** Where rquickjs keeps the C that it compiles. */
const VENDORED = ["quickjs"];

export function notices(root) {
  const libraries = new Map(
    [...crates(root, "."), ...crates(root, "plugins"), ...consolePackages(root)].map((it) => [it.name, it]),
  );
  const byText = new Map();
  for (const { name, folder } of libraries.values()) {
    for (const text of new Set(texts(folder))) byText.set(text, [...(byText.get(text) ?? []), name]);
  }
  const list = [...libraries.values()].map(({ name, license }) => `${name}: ${license}`).toSorted();
  const opening = `Witmoot is built with these libraries, under these licences. Not all are in every platform's binary.\n\n${list.join("\n")}`;
  const sections = [...byText].map(([text, names]) => `For ${names.join(", ")}:\n\n${text}`);
  return `${[opening, ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function crates(root, workspace) {
  const options = { cwd: join(root, workspace), maxBuffer: Infinity };
  const { packages } = JSON.parse(
    execFileSync("cargo", ["metadata", "--format-version", "1", "--locked", "--quiet"], options),
  );
  return packages
    .filter(({ source }) => source)
    .map(({ name, version, license, manifest_path }) => ({
      name: `${name} ${version}`,
      license,
      folder: dirname(manifest_path),
    }));
}

function consolePackages(root) {
  const folder = join(root, "host/console");
  const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json")));
  return Object.entries(packages)
    .filter(([path, { dev }]) => path && !dev)
    .map(([path, { version, license }]) => ({
      name: `${path.split("node_modules/").at(-1)} ${version}`,
      license,
      folder: join(folder, path),
    }));
}

function texts(top) {
  const folders = [top, ...VENDORED.map((name) => join(top, name))].filter((folder) => existsSync(folder));
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && IS_NOTICE.test(entry.name))
      .map((entry) => join(folder, entry.name)),
  );
  return files.map((file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n").trim());
}
