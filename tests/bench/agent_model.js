// A model that answers at once, on a thread of its own. The first message of a run says what it does.
import { createServer } from "node:http";
import { parentPort } from "node:worker_threads";

/** The requests since the last look: when each arrived, and its body. */
let seen = [];

const say = (content) => ({ content });
const call = (name, input) => ({
  tool_calls: [{ index: 0, id: `call_${seen.length}`, function: { name, arguments: JSON.stringify(input) } }],
});

async function answer(messages) {
  const [task, count, delay] = messages.findLast(({ role }) => role === "user").content.split(" ");
  const results = messages.filter(({ role }) => role === "tool").length;
  if (task === "loop" && results < Number(count)) return call("execute", { code: `return ${results} + 1` });
  if (task === "split" && results === 0)
    return call("delegate", { tasks: Array(Number(count)).fill(`think ${delay}`) });
  if (task === "think") await new Promise((resolve) => setTimeout(resolve, Number(count)));
  return say("Done.");
}

const server = createServer({ noDelay: true }, async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  seen.push({ at: performance.now(), body });
  const delta = await answer(JSON.parse(body).messages);
  const chunks = [
    { choices: [{ index: 0, delta }] },
    { choices: [{ index: 0, delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }] },
    { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end([...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join(""));
});

server.listen(0, "127.0.0.1", () => parentPort.postMessage(`http://127.0.0.1:${server.address().port}/v1`));
parentPort.on("message", () => {
  parentPort.postMessage(seen);
  seen = [];
});
