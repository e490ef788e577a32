// What each page takes for granted. A page that is not here needs only a git repository.
//
//   given    a shell script that makes what the reader is said to have
//   instead  what replaces a placeholder, another machine's address, an answer at a terminal or a long wait
//   servers  starts real servers, and gives the variables that name them
//   prints   what the examples must print, where an exit status says too little
import { guest } from "../support/paths.js";
import { Postgres } from "../support/postgres.js";
import { listen } from "../support/scripted-server.js";
import { REPLY } from "./stand-in.js";

const agents = (...names) => `
  for name in ${names.join(" ")}; do
    witmoot call agent.create '{"name": "'$name'", "model": "local:qwen3", "prompt": "Help."}' > /dev/null
  done`;
const provider = "witmoot provider add local --base-url http://127.0.0.1:8080/v1";
const replyAs = (field) => new RegExp(`"${field}":"${REPLY}"`);

const note = (flags = "") => `witmoot board note Begun ${flags}`;
const thoughtbox = `cp -r "$REPOSITORY/tests/fixtures/thoughtbox/data" ~/.thoughtbox`;
const blackboard = `cp -r "$REPOSITORY/tests/fixtures/blackboard/board" .octoboard`;
const fourTorm = `
  mkdir -p ~/4torm/data/agents
  echo '{"agent-1": {"id": "agent-1", "name": "Scribe"}}' > ~/4torm/data/agents/registry.json`;
const weather = `
  from="$REPOSITORY/plugins/weather"
  witmoot plugin pack '${guest("weather")}' --manifest "$from/plugin.toml" --wit "$from/wit" -o weather.wasm`;

async function postgres({ atEnd }) {
  const server = await Postgres.start();
  atEnd(() => server.close());
  return { DATABASE: server.url };
}

export const scenes = {
  "README.md": { prints: [/"thought\.revision"/, /Fetch in batches/] },
  "docs/agents.md": {
    given: `mkdir -p skills/code-review && echo 'Read it twice.' > skills/code-review/SKILL.md ${fourTorm}`,
    prints: [replyAs("reply")],
  },
  "docs/approvals.md": { given: "witmoot approvals require files.write", prints: [/\["ap_\w+","ap_\w+"\]/] },
  "docs/authentication.md": {
    given: `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=witmoot.example.com \\
      -keyout key.pem -out cert.pem`,
    prints: [/Listening on https:/],
  },
  "docs/board-capture.md": {
    instead: { "~/.codex/sessions/2026/03/02/rollout-….jsonl": '"$REPOSITORY/tests/fixtures/transcripts/codex.jsonl"' },
  },
  "docs/board-commands.md": { given: "mkdir -p ~/.local/bin" },
  "docs/board-sharing.md": {
    servers: postgres,
    given: `export OCTOBOARD_AGENT=claude; witmoot board session start; witmoot board link; ${blackboard}`,
    instead: { "/mnt/team": "~", "postgres://ada@db.example.com/team?sslmode=verify-full": "$DATABASE" },
  },
  "docs/distribution.md": {
    given: `${weather}
      witmoot trust add acme "$(witmoot key new release)"
      witmoot plugin sign weather.wasm --key release
      echo '{version: 0.1, storage: {inmemory: {}}, http: {addr: "127.0.0.1:5000"}}' > ~/registry.yml
      : > ~/lasting.log; docker-registry serve ~/registry.yml >> ~/lasting.log 2>&1 & await_line 'listening on'`,
    instead: {
      "weather:0.1.0": "weather:0.1.0 --yes",
      "oci://registry.example.com": "oci://127.0.0.1:5000",
      "https://example.com": "http://127.0.0.1:8080",
    },
    prints: [/^weather +0\.1\.0 .*@sha256:/m],
  },
  "docs/export.md": {
    given: `${note()}; ln -s "$REPOSITORY/verifier" .`,
    instead: { KEY: `"$(head -1 audit.jsonl | grep -Eo '[0-9a-f]{64}')"` },
  },
  "docs/hub.md": {
    instead: { "after: cursor,": "after: cursor, timeoutMs: 100," },
    prints: [/Batch it/, /"idle":true/],
  },
  "docs/importing.md": {
    given: `${thoughtbox}; ${blackboard} ${fourTorm}
      echo '{"type": "entity", "name": "Cache", "entityType": "part", "observations": []}' > memory.jsonl`,
  },
  "docs/javascript-plugins.md": { given: "echo 'return 6 * 7' > report.js", prints: [/Ada/, /"result":42/] },
  "docs/ledger.md": {
    given: "witmoot exec -e 'for (let n = 1; n <= 50; n++) await tb.hub.problem.create({ title: `Problem ${n}` })'",
    prints: [/^(?![^]*Problem 43)[^]*Problem 42/],
  },
  "docs/meetings.md": { given: provider + agents("ann", "bo", "cy"), prints: [replyAs("text"), replyAs("minutes")] },
  "docs/memory.md": { prints: [/peanuts/] },
  "docs/notebooks.md": {
    given: `printf '<!-- srcbook:{"language":"javascript"} -->\\n\\n# Model\\n' > model.src.md`,
    prints: [/"result":"45\\n"/],
  },
  "docs/observability.md": { given: `${note("--project shop")}; TOKEN=$(witmoot token create ada)` },
  "docs/permissions.md": {
    given: `echo '{"stargazers_count": 1234}' > rust`,
    instead: { "https://api.github.com": "http://127.0.0.1:8080" },
    prints: [/"result":1234/],
  },
  "docs/plugins.md": { given: `echo 'await tb.thought.forward({ content: "Typed" });' > script.ts` },
  "docs/postgres.md": {
    servers: postgres,
    given: `${note("--project shop")}; witmoot token create ada; URL="$DATABASE?schema=moved"`,
    instead: { "'postgres://witmoot@db.example.com/team?sslmode=verify-full'": "$DATABASE" },
  },
  "docs/providers.md": {
    given: agents("ada"),
    instead: { "https://api.openai.com": "http://127.0.0.1:8080" },
  },
  "docs/replay.md": {
    instead: { "9f2c ": `"$(witmoot runs --json | grep -Eom1 '\\b[0-9a-f]{16}\\b')" ` },
    prints: [/^Identical: run \w+ repeats its 1 call, 0 log lines/m, /^DIFFERENT: .* at step 3\./m],
  },
  "docs/sandbox.md": { given: `echo 'version = "1.0.0"' > Cargo.toml`, prints: [/Add tokens/] },
  "docs/thoughtbox.md": { given: thoughtbox },
  "docs/trust.md": {
    given: weather,
    instead: {
      "ed25519:…": `"$(witmoot key list | grep -o 'ed25519:[0-9a-f]*')"`,
      "install weather.wasm": "install weather.wasm --yes",
    },
  },
  "docs/upstream.md": {
    servers: async (home) => ({ TRACKER: (await listen(home)).url }),
    instead: {
      "npx -y @modelcontextprotocol/server-memory": "mcp-server-memory",
      "https://mcp.example.com/mcp": "$TRACKER",
    },
  },
  "docs/workflows.md": { given: provider + agents("ann"), prints: [replyAs("result")] },
};
