// What earlier versions made must open and run. The sets are never edited: see docs/compatibility.md.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answerOf, setsFolder, unpack } from "../compatibility/sets.js";
import { Home } from "./support/home.js";

/** A later version may add fields to an answer, so those are left out before comparing. */
function knownTo(earlier, now) {
  const isObject = (value) => typeof value === "object" && value !== null;
  if (!isObject(earlier) || !isObject(now)) return now;
  if (Array.isArray(now)) return now.map((item, index) => knownTo(earlier[index], item));
  return Object.fromEntries(Object.keys(earlier).map((name) => [name, knownTo(earlier[name], now[name])]));
}

const sets = readdirSync(setsFolder);
assert.ok(sets.length > 0);

for (const set of sets) {
  test(
    `the home, plugin and scripts of ${set} give the answers that they gave then`,
    { timeout: 600_000 },
    async (t) => {
      const home = new Home(t, { time: "5m" });
      home.env.WITMOOT_AGENT = "fixture";
      unpack(join(setsFolder, set), home.folder);
      for (const { args, answer } of JSON.parse(readFileSync(join(home.folder, "checks.json")))) {
        const now = answerOf(args, await home.run(...args));
        assert.deepEqual({ args, answer: knownTo(answer, now) }, { args, answer });
      }
    },
  );
}
