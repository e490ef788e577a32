// How well `memory.recall` finds the evidence for LoCoMo's questions. The data is not in the repository.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { english, useModel } from "../mcp/support/models.js";
import { Subjects } from "./subjects.js";

const variants = [
  { model: null, target: 0.7 },
  { model: english, target: 0.76 },
];

/** From "1:56 pm on 8 May, 2023". */
function isoTime(text) {
  const [time, day] = text.split(" on ");
  return new Date(day ? `${day} ${time} UTC` : text).toISOString();
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function start(subjects, model) {
  const home = subjects.home();
  if (model) useModel(home, model);
  const server = await subjects.witmoot(home);
  return (operation, request) => server.execute(`return tb.memory.${operation}(${JSON.stringify(request)})`);
}

/** For each question, the share of its evidence that is in the first 5 and the first 10. */
async function ask(memory, model, user, { turns, questions }) {
  const items = turns.map(({ text, session, at }) => ({ value: text, key: { user, session }, at: isoTime(at) }));
  const { ids } = await memory("storeMany", { items });
  const idOfTurn = new Map(turns.map((turn, index) => [turn.id, ids[index]]));
  // A recall waits only so long for the vectors.
  while (/no vector yet/.test((await memory("recall", { query: "ready", key: { user } })).note));

  const shares = [];
  for (const { question, evidence } of questions) {
    const recalled = await memory("recall", { query: question, key: { user }, limit: 10 });
    assert.ok(model ? recalled.model?.endsWith(model) : recalled.model === null, recalled.note);
    const places = evidence.map((turn) => recalled.memories.findIndex(({ id }) => id === idOfTurn.get(turn)));
    const within = (top) => places.filter((place) => place >= 0 && place < top).length / places.length;
    shares.push({ five: within(5), ten: within(10) });
  }
  return shares;
}

/** `file` holds `[{turns: [{id, session, at, text}], questions: [{question, evidence: [id]}]}]`. */
export async function reportLocomo(file, printRow) {
  const conversations = JSON.parse(readFileSync(file, "utf8"));
  printRow("Model", "Questions", "Top 5", "Top 10", "Top 10, by conversation", "Target", "Met");
  printRow(...Array(7).fill("---"));
  for (const { model, target } of variants) {
    const subjects = new Subjects();
    try {
      const memory = await start(subjects, model);
      const results = [];
      for (const [index, conversation] of conversations.entries()) {
        results.push(await ask(memory, model, `conversation ${index}`, conversation));
      }
      const [all, share] = [results.flat(), (shares, top) => mean(shares.map((it) => it[top]))];
      const each = results.map((shares) => share(shares, "ten").toFixed(2)).join(", ");
      const figures = [share(all, "five").toFixed(3), share(all, "ten").toFixed(3), each];
      printRow(model ?? "none", all.length, ...figures, `≥ ${target}`, share(all, "ten") >= target ? "yes" : "**no**");
    } finally {
      await subjects.close();
    }
  }
}
