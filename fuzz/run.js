// Builds the fuzz targets and runs them all at once: run.js [SECONDS] [TARGET...]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { programs } from "./targets.js";

const COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"];

const given = process.argv.slice(2);
const seconds = /^\d+$/.test(given[0]) ? Math.max(1, Number(given.shift())) : 600;
const folder = resolve(process.env.CARGO_TARGET_DIR ?? "target", "fuzz");
const corpora = resolve(process.env.FUZZ_CORPUS ?? join(folder, "corpus"));
const targets = Object.entries(programs).flatMap(([program, seeds]) =>
  Object.keys(seeds).map((name) => ({ name, program, seeds: seeds[name] })),
);

const unknown = given.find((name) => !targets.some((target) => target.name === name));
if (unknown) {
  console.error(`There is no target ${unknown}. These exist: ${targets.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}

const binaries = build();
const results = await Promise.all(targets.filter(({ name }) => !given.length || given.includes(name)).map(fuzz));
console.table(Object.fromEntries(results));
process.exitCode = results.every(([, { outcome }]) => outcome === "ok") ? 0 : 1;

function build() {
  // Naming the platform keeps the flags away from build scripts.
  const platform = /^host: (.*)$/m.exec(execFileSync("rustc", ["-vV"], { encoding: "utf8" }))[1];
  const flags = ["-Cpasses=sancov-module", ...COVERAGE.map((flag) => `-Cllvm-args=-sanitizer-coverage-${flag}`)];
  execFileSync(
    "cargo",
    ["build", "--locked", "--features", "libfuzzer", "--target", platform, "--target-dir", folder],
    {
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      env: { ...process.env, RUSTFLAGS: flags.join(" ") },
      stdio: "inherit",
    },
  );
  return join(folder, platform, "debug");
}

async function fuzz({ name, program, seeds }) {
  const [corpus, log] = [join(corpora, name), join(corpora, `${name}.log`)];
  mkdirSync(corpus, { recursive: true });
  seeds.forEach((seed, place) => writeFileSync(join(corpus, `seed-${place}`), seed));
  const limits = [`-max_total_time=${seconds}`, "-max_len=4096", "-timeout=120", "-rss_limit_mb=1024"];
  const child = spawn(
    join(binaries, program),
    [corpus, ...limits, "-print_final_stats=1", `-artifact_prefix=${corpus}.`],
    {
      env: { ...process.env, FUZZ_TARGET: name },
      stdio: ["ignore", "ignore", openSync(log, "w")],
    },
  );
  const [status] = await once(child, "exit");
  const last = (pattern) => Number([...readFileSync(log, "utf8").matchAll(pattern)].at(-1)?.[1]);
  const outcome = status === 0 ? "ok" : `see ${log}`;
  return [name, { executions: last(/number_of_executed_units: (\d+)/g), edges: last(/ cov: (\d+)/g), outcome }];
}
