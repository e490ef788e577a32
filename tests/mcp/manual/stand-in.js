// What the examples expect to find on their machine: a language model, a collector of traces, and a web server.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";

export const REPLY = "A scripted reply.";

/** The usual ones of llama.cpp, Ollama and OTLP. They are free, as the network is the page's own. */
const PORTS = [8080, 11434, 4318];

export async function standIn(folder) {
  async function answer(request, response) {
    await buffer(request);
    if (request.url === "/v1/traces") return response.end();
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "llama3.2:3b" }] }));
    if (request.url === "/v1/chat/completions") {
      const choices = [{ index: 0, delta: { content: REPLY }, finish_reason: "stop" }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      return response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
    }
    const file = await readFile(join(folder, basename(request.url))).catch(() => undefined);
    response.writeHead(file ? 200 : 404, { "content-type": "text/plain" }).end(file);
  }
  await Promise.all(PORTS.map((port) => once(createServer(answer).listen(port, "127.0.0.1"), "listening")));
}
