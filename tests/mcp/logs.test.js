import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { bearer, linesOf, serveLogged } from "./support/observers.js";
import { HttpWire, StdioWire, test } from "./support/wire.js";

const think = `tb.thought.forward({ content: "Swordfish" })`;

async function logOf(home, args, options) {
  const server = await serveLogged(home, args);
  await (await new HttpWire(server, options).open()).evaluate(think);
  server.kill("SIGTERM");
  assert.equal(await server.exited, 0);
  return server.lines;
}

/** A server announces its two addresses at any level. */
function afterAddresses([mcp, page, ...rest]) {
  assert.match(`${mcp}\n${page}`, /Listening on .*\n.*The console is at /);
  return rest;
}

test("by default a server that is well logs nothing", async (t) => {
  assert.deepEqual(afterAddresses(await logOf(new Home(t), [])), []);
});

test("JSON logs are JSON on every line, and even at debug hold no arguments", async (t) => {
  const lines = await logOf(new Home(t), ["--log-format", "json", "--log-level", "debug"]);
  const records = lines.map((line) => JSON.parse(line));
  assert.ok(records.every(({ timestamp, level, message }) => Date.parse(timestamp) && level && message));
  const last = (message) => records.findLast((record) => record.message === message);
  assert.deepEqual([last("request").route, last("request").status], ["/mcp", 200]);
  assert.deepEqual([last("run").kind, last("run").outcome], ["execute", "ok"]);
  assert.equal(last("call").operation, "thought.forward");
  assert.doesNotMatch(lines.join("\n"), /Swordfish/);
});

test("a flag comes before a variable, and a variable before the file", async (t) => {
  const home = new Home(t);
  mkdirSync(home.env.WITMOOT_HOME, { mode: 0o700 });
  writeFileSync(join(home.env.WITMOOT_HOME, "config.toml"), `[telemetry]\nlog-format = "json"\nlog-level = "debug"\n`);
  const levels = async (...args) =>
    [...new Set(afterAddresses(await logOf(home, args)).map((line) => JSON.parse(line).level))].sort();
  assert.deepEqual(await levels(), ["DEBUG", "INFO"]);
  home.env.WITMOOT_TELEMETRY_LOG_LEVEL = "INFO";
  assert.deepEqual(await levels(), ["INFO"]);
  assert.deepEqual(await levels("--log-level", "warn"), []);
  await assert.rejects(home.run("serve", "--listen", "nowhere"), ({ stderr }) => JSON.parse(stderr).level === "ERROR");
});

test("a bad telemetry setting is refused, with what would do", async (t) => {
  for (const [key, value, reason] of [
    ["LOG_LEVEL", "loud", /use error, warn, info or debug/],
    ["LOG_FORMAT", "xml", /use text or json/],
    ["OTLP_ENDPOINT", "localhost:4318", /is a URL, such as/],
    ["SAMPLE_RATIO", "2", /WITMOOT_TELEMETRY_SAMPLE_RATIO/],
  ]) {
    const home = new Home(t);
    home.env[`WITMOOT_TELEMETRY_${key}`] = value;
    await assert.rejects(home.run("mcp"), { stderr: reason });
  }
});

test("the wire log shows both directions over HTTP, and never a credential", async (t) => {
  const home = new Home(t);
  const token = (await home.run("token", "create", "ada")).trim();
  const headers = { ...bearer(token), cookie: "crumb", "proxy-authorization": "crumb" };
  const lines = await logOf(home, ["--log-wire", "--log-format", "json"], { headers });
  const [sent, answered] = lines.slice(-2).map((line) => JSON.parse(line));
  assert.deepEqual([sent.direction, JSON.parse(sent.message).params.arguments.code], ["in", think]);
  assert.deepEqual([answered.direction, JSON.parse(answered.message).id], ["out", JSON.parse(sent.message).id]);
  assert.match(sent.via, /POST mcp-protocol-version=/);
  assert.ok(lines.every((line) => !line.includes(token) && !/authorization|crumb/i.test(line)));
});

test("the wire log shows both directions on stdio, and keeps each message to one harmless line", async (t) => {
  const server = new Home(t).spawn(["mcp", "--log-wire"], { stdio: "pipe" });
  const lines = linesOf(server.stderr);
  const wire = await new StdioWire(server).open();
  server.stdin.write("not \x1b[2J\rJSON\n");
  await wire.evaluate(`${think} // ${"x".repeat(100_000)}`);
  server.stdin.end();
  assert.equal(await server.exited, 0);
  assert.ok(
    lines.some((line) => /Swordfish.*direction="in" via="stdio" bytes=100\d\d\d$/.test(line) && line.length < 66_000),
  );
  assert.ok(lines.some((line) => /durationMs.*direction="out"/.test(line)));
  assert.ok(lines.some((line) => line.includes("not  [2J JSON")));
});
