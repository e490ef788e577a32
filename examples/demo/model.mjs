// Stands in for a language model in the demo. It understands nothing: it picks a prepared answer by the words it is sent.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

const MODEL = "scripted";
const NOTE = "\n\n*(Scripted: the demo has no real model.)*";

const execute = (code) => ({ name: "execute", input: { code } });

const READ_PROFILE = `const { content } = await tb.files.read({ path: "export-profile.csv" });
const rows = content.trim().split("\\n").slice(1).map((line) => line.split(","));
const total = rows.reduce((sum, row) => sum + Number(row[2]), 0);
return rows.map(([step, calls, ms]) => ({ step, calls: Number(calls), share: Math.round((100 * ms) / total) + "%" }));`;

/** The first whose `cue` is in the message is played. Each step is one reply, and its `call` needs that tool on offer. */
const SCENES = [
  {
    cue: /^Write the minutes/,
    steps: [
      {
        say: "**Decided**\n\n- Load line items in batches, and stream the CSV.\n- Ship behind a flag, to the largest shops first.\n\n**Open**\n\n- Whether an export must be one consistent snapshot.\n\n**Next**\n\n- builder: the batched query and the streaming writer.\n- reviewer: compare old and new output, byte for byte.",
      },
    ],
  },
  {
    cue: /^Check who calls/,
    steps: [
      {
        say: "Two callers: the **Export** button in the admin pages, and the nightly accounting job. Both read columns by position, so their order must not change.",
      },
    ],
  },
  {
    cue: /^Check which indexes/,
    steps: [{ say: "`line_items.order_id` has an index, so a batched `WHERE order_id = ANY($1)` needs no migration." }],
  },
  {
    cue: /^Why is the order export/,
    steps: [
      { say: "I'll start from the profile in my workspace.", call: execute(READ_PROFILE) },
      {
        say: "One step has most of the time. Two things to check before I propose a change.",
        call: {
          name: "delegate",
          input: {
            tasks: [
              "Check who calls the order export, and what they rely on.",
              "Check which indexes the line items have.",
            ],
          },
        },
      },
      {
        say: "The export makes **one query for each order** to load its line items, and that is 82% of its time.\n\n| Step | Change | Who |\n|---|---|---|\n| 1 | Load line items in batches | builder |\n| 2 | Stream the CSV, in the same column order | builder |\n| 3 | Compare old and new output | reviewer |\n\nNo migration is needed: `line_items.order_id` already has an index.",
      },
    ],
  },
  {
    cue: /^Plan the rollout/,
    steps: [
      {
        say: "The change is behind a flag, so we can go shop by shop.",
        call: {
          name: "ask",
          input: {
            question: "Who should get the new export first?",
            options: ["The largest shops", "Our own test shop", "Everyone at once"],
          },
        },
      },
      { say: "Noted. I'll turn the flag on for them first, watch one nightly run, and keep the old path for a week." },
    ],
  },
];

/** What each agent says otherwise, in turn. */
const LINES = {
  planner: [
    "I'd keep this small: batch the line-item queries first, as that is where the time goes, and stream the file second. The open point is whether an export must be **one consistent snapshot**. Settle that before we ship.",
    "Ship behind a flag, to the largest shops first. They suffer most today, and the flag is our way back.",
  ],
  builder: [
    "I can load line items for a whole batch of orders with one `WHERE order_id = ANY($1)`, and write each batch to the response as it is ready. Memory then stays flat however many orders there are.",
    "Agreed. I'll page by `(created_at, id)` rather than by offset, inside one read-only transaction, so that no order is missed or repeated.",
  ],
  reviewer: [
    "Batching is right, but an order that arrives **during** an export could shift the pages. I want a test for that, and the old and new files compared byte for byte.",
    "That answers my worry. With the comparison passing, I'm content to ship behind the flag.",
  ],
  scout: [
    "The export has two callers: the admin pages and the nightly accounting job. Both read columns by position, so keep their order.",
    "I looked for the same pattern elsewhere. The invoice list also makes one query for each row, and is worth a task of its own.",
  ],
};

/** These open with a look round the workspace. */
const LOOKS_FIRST = ["builder", "scout"];
const LOOK = {
  say: "Let me see what is in the workspace.",
  call: execute("return (await tb.files.list({})).entries.map(({ path }) => path);"),
};

function answer({ messages, tools = [] }) {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const replies = (some) => some.filter(({ role }) => role === "assistant");
  const turn = replies(messages.slice(0, asked)).filter((reply) => !reply.tool_calls?.length).length;
  const name = /You are (planner|builder|reviewer|scout)\b/.exec(messages[0].content)?.[1] ?? "planner";
  const scene = SCENES.find(({ cue }) => cue.test(messages[asked].content));
  const line = { say: LINES[name][turn % LINES[name].length] };
  const steps = scene?.steps ?? (turn === 0 && LOOKS_FIRST.includes(name) ? [LOOK, line] : [line]);
  const possible = steps.filter(({ call }) => !call || tools.some((tool) => tool.function.name === call.name));
  const step = possible[replies(messages.slice(asked)).length] ?? line;
  return step.call ? step : { say: step.say + NOTE };
}

async function stream(request, response, pauseMs) {
  const { say, call } = answer(await json(request));
  const send = (delta, reason) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const content of say.match(/\S+\s*/g)) {
    send({ content });
    await pause(pauseMs);
  }
  if (call) {
    const called = { name: call.name, arguments: JSON.stringify(call.input) };
    send({ tool_calls: [{ index: 0, id: `call_${call.name}`, type: "function", function: called }] });
  }
  send({}, call ? "tool_calls" : "stop");
  response.end("data: [DONE]\n\n");
}

/** Serves OpenAI's streaming chat API on loopback. `pauseMs` is the time between words. */
export async function startModel({ pauseMs = 15 } = {}) {
  const server = createServer((request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: [{ id: MODEL }] }));
    stream(request, response, pauseMs).catch((error) => response.destroy(error));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close().closeAllConnections() };
}
