// Fills a project with something for every view of the console, and serves it. Run it as `./just demo [--serve]`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { startModel } from "./model.mjs";

const USUAL_PORT = 1731;
const COMMITS = {
  "README.md": "Describe the shop",
  "profile.txt": "Profile the order export",
  "batches.txt": "Load line items in batches",
  "stream.txt": "Stream the CSV",
};
const here = dirname(fileURLToPath(import.meta.url));
const { values: options, positionals } = parseArgs({ options: { serve: { type: "boolean" } }, allowPositionals: true });
const [binary, folder] = positionals.map((path) => resolve(path));
const [home, project, mark] = ["home", "shop", "made-by-the-demo"].map((name) => join(folder, name));

// Whatever names your own home, store or project must not reach the demo.
const isYours = (name) => /^(GIT|WITMOOT)_/.test(name) && name !== "WITMOOT_CACHE_DIR";
const inherited = Object.entries(process.env).filter(([name]) => !isYours(name));
const place = { cwd: project, env: { ...Object.fromEntries(inherited), WITMOOT_HOME: home, WITMOOT_PROJECT: "shop" } };

async function run(program, ...args) {
  const running = promisify(execFile)(program, args, place);
  running.child.stdin.end();
  const failed = ({ stdout, stderr, message }) =>
    Promise.reject(new Error(`${args.join(" ")}: ${stdout + stderr || message}`));
  return (await running.catch(failed)).stdout;
}
const witmoot = (...args) => run(binary, ...args);

async function makeRepository() {
  if (existsSync(folder) && !existsSync(mark)) throw new Error(`${folder} is not the demo's; name a new folder`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(project, { recursive: true });
  writeFileSync(mark, "");
  await run("git", "init", "--quiet");
  const author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"];
  for (const [file, subject] of Object.entries(COMMITS)) {
    writeFileSync(join(project, file), `${subject}\n`);
    await run("git", "add", file);
    await run("git", ...author, "commit", "--quiet", "--no-verify", "--message", subject);
  }
}

async function extendCatalog() {
  const plugin = join(folder, "greeter.wasm");
  await witmoot("plugin", "new", "greeter", "--lang", "js");
  await witmoot("plugin", "build", "greeter", "-o", plugin);
  const [key] = /ed25519:\w+/.exec(await witmoot("key", "new", "demo"));
  await witmoot("plugin", "sign", plugin, "--key", "demo");
  await witmoot("trust", "add", "shop-team", key);
  await witmoot("plugin", "install", plugin, "--yes");
  const itsHome = `WITMOOT_HOME=${join(folder, "warehouse")}`;
  await witmoot("upstream", "add", "warehouse", "--env", itsHome, "--", binary, "mcp", "--project", "warehouse");
}

async function tellTheStory() {
  for (const script of readdirSync(here)
    .filter((name) => name.endsWith(".js"))
    .sort()) {
    console.log(`  ${script}`);
    await witmoot("exec", "--as", "demo", "--role", "operator", "--timeout", "5m", join(here, script));
  }
  await witmoot("approvals", "require", "files.delete");
  const overreach = `for (const attempt of [
    () => tb.shell.run({ command: "psql -c 'drop index orders_created_at'" }),
    () => tb.files.read({ path: "/host/etc/hostname" }),
    () => tb.files.delete({ path: "/project/README.md" }),
  ]) await attempt().catch((error) => console.log(error.code));`;
  await witmoot("exec", "--as", "builder", "-e", overreach);
}

async function freePort() {
  const probe = createServer().listen(USUAL_PORT, "127.0.0.1");
  return once(probe, "listening").then(
    () => once(probe.close(), "close").then(() => USUAL_PORT),
    () => 0,
  );
}

async function serve() {
  console.log("Open the console's address. The agents' model is a scripted stand-in. Ctrl+C ends the demo.\n");
  const server = spawn(binary, ["serve", "--listen", `127.0.0.1:${await freePort()}`], { ...place, stdio: "inherit" });
  // A terminal sends its Ctrl+C to the server too.
  process.on("SIGINT", () => {}).on("SIGTERM", () => server.kill());
  [process.exitCode] = await once(server, "exit");
}

const model = await startModel();
try {
  console.log(`Filling the project "shop" in ${folder}. The first time, this compiles each plugin.`);
  await makeRepository();
  await witmoot("provider", "add", "demo", "--base-url", model.url);
  await extendCatalog();
  await tellTheStory();
  console.log(await witmoot("verify"));
  if (options.serve || process.stdout.isTTY) await serve();
  else {
    console.log(
      `This is no terminal, so nothing is left running. For the console at http://127.0.0.1:${USUAL_PORT}/, run`,
    );
    console.log(`  WITMOOT_HOME='${home}' '${binary}' serve --project shop`);
    console.log("or `./just demo --serve`, which also keeps the agents' scripted model going.");
  }
} finally {
  await model.close();
}
