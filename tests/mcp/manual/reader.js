// Does what the page on standard input says, in one shell. manual.test.js starts it in a sandbox.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { binary, root } from "../support/paths.js";
import { commandsOf, examplesOf } from "./examples.js";
import { scenes } from "./scenes.js";
import { standIn } from "./stand-in.js";

/** Commands that go on until they are stopped, each with what it prints once it works. */
const LASTING = [
  [/witmoot serve\b/, "^Listening on"],
  [/^curl -N/, "^data:"],
];

const PRELUDE = String.raw`
set -eo pipefail
# However the reader ends, this pipe closes, and the shell's servers are stopped.
{ read -r <&3 || kill -9 -- -$$; } &

# A branch with one commit that main lacks, and an edit that is not committed.
git config --global user.name Reader && git config --global user.email reader@example.com
git init -q -b main shop && cd shop && mkdir src docs
echo 'export const user = 1; // TODO' > src/auth.ts && git add . && git commit -qm Start
git update-ref refs/remotes/origin/main HEAD && git checkout -qb work
echo 'export const token = 2;' >> src/auth.ts && git commit -qam 'Add tokens'
echo 'export const role = 3;' >> src/auth.ts

await_line() {
  until grep -q "$1" ~/lasting.log; do kill -0 $! 2> /dev/null || { cat ~/lasting.log; return 1; }; sleep 0.02; done
  cat ~/lasting.log
}
expect() { [ "$1" = "$2" ] || { echo "$3 failed: it ended with $1, not $2" >&2; exit 1; }; }
`;

const page = process.argv[2];
const text = await readText(process.stdin);
const scene = scenes[page] ?? {};
const cleanUps = [];
const variables = await scene.servers?.({ atEnd: (cleanUp) => cleanUps.push(cleanUp) });
await standIn(join(process.env.HOME, "shop"));

const quote = (word) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

function step({ command, status = 0, line }) {
  const sign = LASTING.find(([pattern]) => pattern.test(command))?.[1];
  const run = sign ? `: > ~/lasting.log; { ${command}; } >> ~/lasting.log 2>&1 & await_line '${sign}'` : command;
  return `{ ${run}\n} <<< 'What the reader types'; expect $? ${status} ${page}:${line}`;
}

const unused = new Set(Object.keys(scene.instead ?? {}));
const steps = examplesOf(text)
  .filter((example) => !example.notRun)
  .flatMap(({ language, code, line }) => {
    for (const [printed, real] of Object.entries(scene.instead ?? {})) {
      if (code.includes(printed)) unused.delete(printed);
      code = code.replaceAll(printed, () => real);
    }
    return language === "js" ? { command: `witmoot exec -e ${quote(code)}`, line } : commandsOf({ code, line });
  });
assert.deepEqual([...unused], [], "the scene replaces text that no example has");

const script = [PRELUDE, scene.given ?? "", "set +e", ...steps.map(step)].join("\n");
const PATH = [dirname(binary), dirname(process.execPath), join(root, "node_modules/.bin"), process.env.PATH].join(":");
const env = { ...process.env, ...variables, PATH, TMPDIR: process.env.HOME, REPOSITORY: root };
const shell = spawn("bash", ["-c", script], { env, detached: true, stdio: ["ignore", "inherit", "inherit", "pipe"] });
const [status] = await once(shell, "exit");
for (const cleanUp of cleanUps) await cleanUp();
process.exit(status ?? 1);
