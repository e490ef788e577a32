// Embedding against onnxruntime, and recall among many memories against the least that it must do.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { english, toolsFolder, useModel } from "../mcp/support/models.js";
import { guest, root, targetFolder } from "../mcp/support/paths.js";
import { interleave, timed } from "./measure.js";

const size = Number(process.env.BENCH_MEMORIES ?? 100_000);
const perScript = 500;
const threads = Math.min(availableParallelism(), 8);

const vocabulary = [
  "Ana Ben Chen Dara Eli Farah Gus Hana Ivan Jo Kim Leo Mia Noor Omar Pia Raj Sara Tom Uma Vera Will Yuki",
  "fixed broke moved tested bought painted sold borrowed measured cleaned opened lost found built copied packed " +
    "checked shipped ordered signed dropped printed locked counted carried shared hid washed rented",
  "red old spare heavy broken shiny cheap tiny wooden rare blue noisy empty round sharp soft green plain fancy " +
    "narrow damp modern quiet striped dusty golden frozen hollow smooth crooked sturdy",
  "server ladder piano ticket bicycle lamp contract camera kettle router mirror engine basket jacket printer " +
    "statue wallet carpet drum helmet telescope notebook bottle anchor blanket candle compass guitar hammer " +
    "kite lantern magnet pillow rocket saddle trumpet violin",
].map((words) => words.split(" "));

/** The lists' lengths are distinct primes, so no two numbers below their product give the same words. */
const wordsNumbered = (number) => vocabulary.map((words) => words[number % words.length]);
const sentenceNumbered = (number) => wordsNumbered(number).toSpliced(2, 0, "the").join(" ");

/** Runs `work` with a sampler of a program that answers each line with its milliseconds and a count. */
async function withProgram(command, args, work) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  try {
    return await work(async (line, expectedCount) => {
      child.stdin.write(`${line}\n`);
      const { value, done } = await lines.next();
      assert.ok(!done, `${command} has exited`);
      const [milliseconds, count] = value.split(" ").map(Number);
      assert.equal(count, expectedCount);
      return milliseconds;
    });
  } finally {
    child.stdin.end();
    await closed;
  }
}

function onnxPython() {
  const folder = join(toolsFolder, "onnx");
  const python = join(folder, "bin", "python");
  if (!existsSync(join(folder, "installed"))) {
    execFileSync("python3", ["-m", "venv", folder]);
    execFileSync(python, ["-m", "pip", "install", "--quiet", "onnxruntime", "tokenizers<1", "huggingface_hub"]);
    writeFileSync(join(folder, "installed"), "");
  }
  return python;
}

/** Texts of one sentence up to `mostSentences`. None comes twice, so that no cache helps. */
function textSource(count, mostSentences) {
  let next = 0;
  const text = (_, place) =>
    Array.from({ length: 1 + (place % mostSentences) }, () => sentenceNumbered(next++)).join(". ");
  return () => Array.from({ length: count }, text);
}

const throughputRow = (name, work, count, mostSentences) => ({
  name,
  work,
  against: `onnxruntime, also on ${threads} threads`,
  unit: "ms",
  target: 2,
  async measure(subjects) {
    const home = subjects.home();
    useModel(home, english);
    const [source, packed] = [join(root, "tests/guests/ranker"), join(home, "ranker.wasm")];
    const manifest = ["--manifest", join(source, "plugin.toml"), "--wit", join(source, "wit")];
    subjects.command(home, ["plugin", "pack", guest("ranker"), ...manifest, "-o", packed]);
    subjects.command(home, ["plugin", "install", packed, "--allow-unsigned", "--yes"]);
    const witmoot = await subjects.witmoot(home);
    const [ourTexts, theirTexts] = [textSource(count, mostSentences), textSource(count, mostSentences)];
    const ours = timed(async () => {
      assert.equal(
        await witmoot.execute(`return tb.ranker.embedOnly(${JSON.stringify({ texts: ourTexts() })})`),
        count,
      );
    });
    return withProgram(onnxPython(), [join(root, "tests/bench/onnx_embed.py"), String(threads)], (onnx) => {
      const baseline = () => onnx(JSON.stringify(theirTexts()), count);
      return interleave({ ours, baseline }, { warmUp: 1, rounds: 5, perRound: 1 });
    });
  },
});

function peakMegabytes(pid) {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1024) / 1e6;
}

/** One process stores the memories, embeds them and recalls, so its peak covers all three. */
async function measureRecall(subjects) {
  const home = subjects.home();
  useModel(home, english);
  const witmoot = await subjects.witmoot(home);
  const recall = (query) => witmoot.execute(`return tb.memory.recall(${JSON.stringify({ query, limit: 10 })})`);
  const values = Array.from({ length: size }, (_, number) => sentenceNumbered(number));
  for (let start = 0; start < size; start += perScript) {
    const items = values.slice(start, start + perScript).map((value) => ({ value }));
    await witmoot.execute(`await tb.memory.storeMany(${JSON.stringify({ items })})`);
  }
  // Each recall waits for the vectors that are missing, and has a note while some are.
  for (let note, last; (note = (await recall(values[0])).note); last = note) assert.notEqual(note, last);

  /** Three words of one memory, each of which about 3% of them have. No query comes twice. */
  const queries = () => {
    let number = 0;
    return () =>
      wordsNumbered((number++ * 41) % size)
        .slice(1)
        .join(" ");
  };
  const [ourQuery, theirQuery] = [queries(), queries()];
  const ours = timed(async () => {
    const query = ourQuery();
    const { memories, note } = await recall(query);
    assert.ok(!note && query.split(" ").every((word) => memories[0].value.includes(word)), query);
  });
  writeFileSync(join(home, "texts"), values.join("\n"));
  const program = join(targetFolder, "release", "examples", "bare-recall");
  const times = await withProgram(program, [home, join(home, "bare.db"), join(home, "texts")], (bare) =>
    interleave({ ours, baseline: () => bare(theirQuery(), 10) }, { warmUp: 3, rounds: 10, perRound: 10 }),
  );
  return { ...times, peak: peakMegabytes(witmoot.pid) };
}

/** Filling takes minutes, so both rows share one run. */
let recalled;
const among = `among ${size.toLocaleString("en")} memories`;

export const embeddingRows = [
  throughputRow("embed-short", "Embedding 512 sentences", 512, 1),
  throughputRow("embed-long", "Embedding 64 texts of up to 32 sentences", 64, 32),
  {
    name: "recall",
    work: `A recall ${among}`,
    against: "embedding the query and one FTS5 query",
    unit: "ms",
    target: 2,
    measure: (subjects) => (recalled ??= measureRecall(subjects)),
  },
  {
    name: "recall-memory",
    work: `Peak memory of storing, embedding and recalling ${among}`,
    against: "the limit",
    unit: "MB",
    target: 1,
    measure: async (subjects) => ({ ours: (await (recalled ??= measureRecall(subjects))).peak, baseline: 600 }),
  },
];
