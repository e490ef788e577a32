// A model whose every word the test gives, so that a reply can be held half way.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { eventually } from "../../mcp/support/home.js";

class Reply {
  constructor(body, response) {
    this.messages = body.messages;
    this.response = response.writeHead(200, { "content-type": "text/event-stream" });
  }

  #send(delta, reason) {
    this.response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`);
    if (reason) this.response.end("data: [DONE]\n\n");
  }

  say(content) {
    this.#send({ content });
  }

  end(content = "") {
    this.#send({ content }, "stop");
  }

  call(name, input) {
    this.#send(
      { tool_calls: [{ index: 0, id: "call", function: { name, arguments: JSON.stringify(input) } }] },
      "tool_calls",
    );
  }
}

export class HeldModel {
  /** The Authorization header of each request. */
  keys = [];
  #waiting = [];

  static async start(home) {
    const model = new HeldModel();
    const server = createServer(async (request, response) => {
      model.keys.push(request.headers.authorization);
      if (request.method === "GET") response.end(JSON.stringify({ data: [{ id: "small" }] }));
      else model.#waiting.push(new Reply(await json(request), response));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    home.atEnd(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${server.address().port}/v1`;
    return model;
  }

  /** As the provider `held`. */
  static async provide(home) {
    const model = await HeldModel.start(home);
    await home.run("provider", "add", "held", "--base-url", model.url);
    return model;
  }

  /** The reply to the next request. */
  async next() {
    await eventually("the model is called", () => this.#waiting.length > 0);
    return this.#waiting.shift();
  }
}
