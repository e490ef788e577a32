// Prints the speed targets as a Markdown table. Usage: ./just bench [NAME...] [--locomo FILE]
import { availableParallelism, cpus, loadavg, release, type } from "node:os";
import { parseArgs } from "node:util";
import { agentRows } from "./agents.js";
import { boardRows } from "./board.js";
import { consoleRows } from "./console.js";
import { embeddingRows } from "./embedding.js";
import { gateRows } from "./gate.js";
import { hubRows } from "./hub.js";
import { knowledgeRows } from "./knowledge.js";
import { consoleGraphRows } from "./console_graph.js";
import { loadRows } from "./load.js";
import { reportLocomo } from "./locomo.js";
import { postgresRows } from "./postgres.js";
import { replayRows } from "./replay.js";
import { kernelRows } from "./rows.js";
import { scaleRows } from "./scale.js";
import { Subjects } from "./subjects.js";

const rows = [
  kernelRows,
  knowledgeRows,
  consoleGraphRows,
  hubRows,
  boardRows,
  embeddingRows,
  loadRows,
  postgresRows,
  agentRows,
  consoleRows,
  replayRows,
  gateRows,
  scaleRows,
].flat();
const { positionals: names, values } = parseArgs({ allowPositionals: true, options: { locomo: { type: "string" } } });
const unknown = names.find((name) => !rows.some((row) => row.name === name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${rows.map((row) => row.name).join(", ")}`);
  process.exit(2);
}

const figure = (value, unit) => `${Number(value.toPrecision(3))} ${unit}`;
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

if (values.locomo !== undefined) {
  await reportLocomo(values.locomo, printRow);
  if (names.length === 0) process.exit(0);
}

console.log(`${availableParallelism()} × ${cpus()[0].model}, ${type()} ${release()}, Node ${process.version}`);
console.log(`Load average at the start: ${loadavg()[0].toFixed(2)}. Figures are medians.\n`);
printRow("Name", "Work", "Witmoot", "Against", "Baseline", "Ratio", "Target", "Met");
printRow(...Array(8).fill("---"));

for (const { name, work, against, unit, target, measure } of rows) {
  if (names.length > 0 && !names.includes(name)) continue;
  const subjects = new Subjects();
  try {
    const { ours, baseline, worst } = await measure(subjects);
    const ratio = ours / baseline;
    const verdict = [`${ratio.toFixed(ratio < 0.1 ? 3 : 2)}×`, `≤ ${target}×`, ratio <= target ? "yes" : "**no**"];
    printRow(
      name,
      worst === undefined ? work : `${work}: ${worst}`,
      figure(ours, unit),
      against,
      figure(baseline, unit),
      ...verdict,
    );
  } finally {
    await subjects.close();
  }
}
