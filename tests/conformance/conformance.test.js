// MCP's own conformance suite, against `witmoot serve`. Each check passes, or is listed as not applicable.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Home } from "../mcp/support/home.js";
import { NEW, OLD } from "../mcp/support/wire.js";
import { notApplicable } from "./not-applicable.js";

const suite = fileURLToPath(new URL("node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url));
const excuses = Object.values(notApplicable).flat();
const unused = new Set(excuses);

// The counts keep a suite that stops early, or skips more than it did, from passing.
for (const [revision, passes] of [
  [OLD, 41],
  [NEW, 104],
]) {
  test(`revision ${revision}`, { timeout: 600_000 }, async (t) => {
    const counts = { passed: 0, skipped: 0, "not applicable": 0 };
    const failures = [];
    for (const { scenario, id, status, errorMessage } of await checks(new Home(t), revision)) {
      const excuse = excuseFor(scenario, id);
      if (status === "SUCCESS") counts.passed++;
      else if (status === "SKIPPED") counts.skipped++;
      else if (status === "INFO") continue;
      else if (!excuse) failures.push(`${scenario}/${id}: ${errorMessage}`);
      else {
        counts["not applicable"]++;
        unused.delete(excuse);
      }
    }
    t.diagnostic(JSON.stringify(counts));
    assert.deepEqual(failures, []);
    assert.ok(counts.passed >= passes, `only ${counts.passed} passed`);
  });
}

test("nothing is listed as not applicable without need", () => assert.deepEqual([...unused], []));

function excuseFor(scenario, id) {
  // Every scenario also checks the messages that it saw against the schema.
  if (id === "wire-schema-valid") return undefined;
  const covers = (name) =>
    name.endsWith("*") ? scenario.startsWith(name.slice(0, -1)) : [scenario, `${scenario}/${id}`].includes(name);
  return excuses.find(covers);
}

async function checks(home, revision) {
  const [server, results] = [await home.serve(), join(home.folder, "results")];
  const args = [suite, "server", "--url", server.url.href, "--requirements", revision, "--output-dir", results];
  await home.spawn(args, { program: process.execPath, stdio: ["ignore", "ignore", "ignore"] }).exited;
  return readdirSync(results).flatMap((folder) => {
    const scenario = /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(folder)[1];
    return JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")).map((check) => ({
      ...check,
      scenario,
    }));
  });
}
