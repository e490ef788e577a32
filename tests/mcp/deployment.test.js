// The files of deploy/, against the real binary and a real Prometheus.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { eventually, Home } from "./support/home.js";
import { bearer, scrape } from "./support/observers.js";
import { binary, root } from "./support/paths.js";
import { http, HttpWire, test } from "./support/wire.js";

const deployed = (file) => readFileSync(join(root, "deploy", file), "utf8");

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** With deploy/'s own configuration, sped up and pointed at `server`. It gives a function that asks its API. */
async function startPrometheus(home, server, token) {
  const path = (name) => join(home.folder, name);
  writeFileSync(path("token"), token);
  writeFileSync(path("alerts.yaml"), deployed("alerts.yaml"));
  const config = deployed("prometheus.yaml").replaceAll("15s", "1s").replace("witmoot:1731", server.url.host);
  writeFileSync(path("prometheus.yaml"), config.replace("/run/secrets/metrics-token", path("token")));
  const url = new URL(`http://127.0.0.1:${await freePort()}`);
  const args = [`--config.file=${path("prometheus.yaml")}`, `--storage.tsdb.path=${path("data")}`, "--log.level=error"];
  home.spawn([...args, `--web.listen-address=${url.host}`], { program: "prometheus", env: { PATH: process.env.PATH } });
  await eventually("Prometheus is ready", () =>
    http({ url }, "/-/ready").then(
      ({ status }) => status === 200,
      () => false,
    ),
  );
  return async (api, parameters = {}) => {
    const { status, body } = await http({ url }, `/api/v1/${api}?${new URLSearchParams(parameters)}`);
    assert.equal(status, 200, body);
    return JSON.parse(body).data;
  };
}

test("a real Prometheus scrapes the server, and every dashboard query and alert rule returns data", async (t) => {
  const home = new Home(t, { memory: "32 MiB" });
  const scraper = await home.run("token", "create", "prometheus", "--role", "reader", "--allow", "witmoot.metrics");
  const headers = bearer(await home.run("token", "create", "agent"));
  const server = await home.serve();
  const [ask, wire] = [await startPrometheus(home, server, scraper), new HttpWire(server, { headers })];

  const panels = JSON.parse(deployed("grafana/witmoot.json")).panels;
  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll("$__rate_interval", "1m")));
  const rules = async () => (await ask("rules")).groups.flatMap((group) => group.rules);
  assert.equal((await rules()).length, deployed("alerts.yaml").match(/- alert:/g).length);
  // An alert returns nothing while all is well, so it is the measure on its left that has to.
  const measures = (await rules()).map(({ query }) => /^(.*) (?:>|==) [\d.]+$/s.exec(query)[1]);

  let unanswered = [...queries, ...measures];
  t.after(() => assert.deepEqual(unanswered, []));
  await eventually("every query returns data, and the kills raise their alert", async () => {
    await wire.think();
    await wire.execute(`tb.thought.forward({})`);
    await wire.execute("new Uint8Array(64e6).fill(1).length");
    const hasData = async (query) => (await ask("query", { query })).result.some(({ value }) => value[1] !== "NaN");
    const answers = await Promise.all(unanswered.map(hasData));
    unanswered = unanswered.filter((_, index) => !answers[index]);
    await new Promise((resolve) => setTimeout(resolve, 200));
    return unanswered.length === 0 && (await rules()).some(({ state }) => state === "firing");
  });
  for (const { name, health, state } of await rules()) {
    assert.equal(health, "ok", name);
    assert.equal(state === "firing", name === "WitmootSandboxKills", name);
  }
  const { body } = await http(server, "/metrics", { headers: bearer(scraper) });
  execFileSync("promtool", ["check", "metrics"], { input: body });
});

test("deploy/up makes passwords and tokens that work, and makes them once", async (t) => {
  const home = new Home(t);
  const [deploy, programs] = ["deploy", "bin"].map((name) => join(home.folder, name));
  mkdirSync(programs);
  cpSync(join(root, "deploy/up"), join(deploy, "up"));
  // It stands in for Docker: a command for the witmoot service is given to the binary.
  writeFileSync(join(programs, "docker"), `#!/bin/sh\n[ "$2" != run ] || { shift 5; exec '${binary}' "$@"; }\n`);
  chmodSync(join(programs, "docker"), 0o755);
  function up() {
    const env = { ...home.env, PATH: `${programs}:${process.env.PATH}` };
    const { status, stdout, stderr } = spawnSync(join(deploy, "up"), { env, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    return [stdout, readFileSync(join(deploy, ".env"), "utf8")];
  }

  const [token, settings] = up();
  const { POSTGRES_PASSWORD, GRAFANA_PASSWORD, METRICS_TOKEN } = Object.fromEntries(
    settings.split("\n").map((line) => line.split("=")),
  );
  assert.match(`${POSTGRES_PASSWORD} ${GRAFANA_PASSWORD}`, /^([0-9a-f]{48}) (?!\1)[0-9a-f]{48}$/);
  assert.equal(statSync(join(deploy, ".env")).mode & 0o777, 0o600);
  assert.ok(!settings.includes(token.trim()));
  assert.deepEqual(up(), ["", settings]);

  const server = await home.serve();
  assert.equal((await new HttpWire(server, { headers: bearer(token) }).think()).number, 1);
  assert.equal((await scrape(server, bearer(METRICS_TOKEN))).get("witmoot_active_sessions"), 1);
});
