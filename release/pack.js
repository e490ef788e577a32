// Packs a built binary for this platform: node release/pack.js BINARY FOLDER
// It prints the paths of the archive, for people, and of the MCP bundle, for clients and the MCP registry.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { notices } from "./notices.js";

const COMPLETIONS = {
  bash: "witmoot.bash",
  zsh: "_witmoot",
  fish: "witmoot.fish",
  powershell: "_witmoot.ps1",
  elvish: "witmoot.elv",
};
const SYSTEMS = { darwin: "macos", win32: "windows" };
const PROCESSORS = { x64: "x86_64", arm64: "aarch64" };

const root = fileURLToPath(new URL("..", import.meta.url));
const [binary, folder] = process.argv.slice(2).map((path) => resolve(path));
if (!folder) {
  console.error("usage: node release/pack.js BINARY FOLDER");
  process.exit(2);
}
const isWindows = process.platform === "win32";
const witmoot = (...args) => execFileSync(binary, args, { encoding: "utf8", maxBuffer: Infinity });
const version = witmoot("--version").trim().split(" ")[1];
const name = `witmoot-${version}-${SYSTEMS[process.platform] ?? process.platform}-${PROCESSORS[process.arch] ?? process.arch}`;
const [archive, bundle] = [isWindows ? "zip" : "tar.gz", "mcpb"].map((ending) => join(folder, `${name}.${ending}`));

const scratch = mkdtempSync(join(tmpdir(), "witmoot-pack-"));
try {
  const [top, program] = [join(scratch, name), basename(binary)];
  mkdirSync(join(top, "completions"), { recursive: true });
  cpSync(binary, join(top, program));
  chmodSync(join(top, program), 0o755);
  for (const path of ["LICENSE", "README.md", "docs", "verifier"])
    cpSync(join(root, path), join(top, path), { recursive: true });
  for (const [shell, file] of Object.entries(COMPLETIONS))
    writeFileSync(join(top, "completions", file), witmoot("completions", shell));
  witmoot("man", join(top, "man/man1"));
  writeFileSync(join(top, "THIRD-PARTY"), notices(root));

  mkdirSync(folder, { recursive: true });
  if (isWindows) zip(archive, scratch, [name]);
  else execFileSync("tar", ["-czf", archive, name], { cwd: scratch });
  writeFileSync(join(top, "manifest.json"), JSON.stringify(bundleManifest(program), null, 2));
  zip(bundle, top, ["manifest.json", program, "LICENSE", "THIRD-PARTY"]);
  console.log(`${archive}\n${bundle}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function zip(file, cwd, paths) {
  // `zip` would add to an old one.
  rmSync(file, { force: true });
  // Windows's own tar writes zip files, and Git's does not.
  if (isWindows)
    execFileSync(join(process.env.SystemRoot, "System32/tar.exe"), ["--format", "zip", "-cf", file, ...paths], { cwd });
  else execFileSync("zip", ["-qr", file, ...paths], { cwd });
}

function bundleManifest(program) {
  const { title, description } = JSON.parse(readFileSync(join(root, "server.json")));
  return {
    manifest_version: "0.3",
    name: "witmoot",
    display_name: title,
    version,
    description,
    author: { name: title },
    license: "Apache-2.0",
    server: {
      type: "binary",
      entry_point: program,
      mcp_config: { command: `\${__dirname}/${program}`, args: ["mcp"] },
    },
    compatibility: { platforms: [process.platform] },
  };
}
