import { execFileSync } from "node:child_process";

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Turns work into a sampler, which does it once and gives the milliseconds that it took. */
export const timed = (work) => async () => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/**
 * The median of each named sampler. They take turns, each round starting with the next one, so that a change in the
 * machine's load falls on all alike.
 */
export async function interleave(samplers, { warmUp, rounds, perRound }) {
  const sides = Object.entries(samplers).map(([name, sample]) => ({ name, sample, values: [] }));
  for (const { sample } of sides) {
    for (let i = 0; i < warmUp; i++) await sample();
  }
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < sides.length; turn++) {
      const { sample, values } = sides[(round + turn) % sides.length];
      for (let i = 0; i < perRound; i++) values.push(await sample());
    }
  }
  return Object.fromEntries(sides.map(({ name, values }) => [name, median(values)]));
}

export function residentMegabytes(pid) {
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));
  return (kibibytes * 1024) / 1e6;
}
