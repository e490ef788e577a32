// MCP clients with no library between the test and the bytes.
import assert from "node:assert/strict";
import { request as httpRequest } from "node:http";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";
import { test as nodeTest } from "node:test";

export const OLD = "2025-11-25";
export const NEW = "2026-07-28";

/** A test whose time limit only turns a hang into a failure. */
export const test = (name, body) => nodeTest(name, { timeout: 120_000 }, body);

/** One test for each transport in each protocol era. */
export function testEverywhere(name, body) {
  for (const transport of ["stdio", "http"]) {
    for (const version of [OLD, NEW])
      test(`${name} (${transport}, ${version})`, (t) => body(t, { transport, version }));
  }
}

/** Starts a server and connects to it. `args` go to the server; the other options to the client. */
export async function connect(home, { transport, args = [], env, ...options }) {
  if (transport === "stdio") return new StdioWire(home.spawn(["mcp", ...args], { env }), options).open();
  return new HttpWire(await home.serve(args), options).open();
}

/** The JSON inside a tool's result, once the result's form has been checked. */
export function replyOf(result) {
  assert.deepEqual(
    result.content.map(({ type }) => type),
    ["text"],
  );
  assert.equal(result.structuredContent, undefined);
  const reply = JSON.parse(result.content[0].text);
  assert.equal(result.isError === true, "error" in reply);
  return reply;
}

class Wire {
  lastId = 0;

  constructor(server, { version = OLD, name = "wire-test", capabilities = {} } = {}) {
    Object.assign(this, { server, version, capabilities, clientInfo: { name, version: "1" } });
  }

  async open() {
    if (this.version === NEW) {
      this.greeting = await this.result("server/discover");
    } else {
      const { version: protocolVersion, capabilities, clientInfo } = this;
      this.greeting = await this.result("initialize", { protocolVersion, capabilities, clientInfo });
      await this.notify("notifications/initialized");
    }
    return this;
  }

  message(method, params = {}) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": this.version,
      "io.modelcontextprotocol/clientInfo": this.clientInfo,
      "io.modelcontextprotocol/clientCapabilities": this.capabilities,
    };
    // The id comes last, as it does from the official client.
    return { method, params: this.version < NEW ? params : { ...params, _meta }, jsonrpc: "2.0", id: ++this.lastId };
  }

  request(method, params) {
    return this.send(this.message(method, params));
  }

  notify(method, params) {
    return this.send({ jsonrpc: "2.0", method, params });
  }

  async result(method, params) {
    const response = await this.request(method, params);
    assert.equal(response.error, undefined);
    return response.result;
  }

  async call(name, args) {
    return replyOf(await this.result("tools/call", { name, arguments: args }));
  }

  execute(code, more) {
    return this.call("witmoot_execute", { code, ...more });
  }

  /** The result of a script that must succeed. */
  async evaluate(code, more) {
    const { result, error } = await this.execute(code, more);
    assert.equal(error, undefined);
    return result;
  }

  think(more) {
    return this.evaluate(`tb.thought.forward({ content: "A thought" })`, more);
  }

  scriptMessage(code) {
    return this.message("tools/call", { name: "witmoot_execute", arguments: { code } });
  }
}

export class StdioWire extends Wire {
  /** Every message from the server, in order. A line that is not JSON-RPC fails the test. */
  received = [];
  #waiting = [];

  constructor(server, options) {
    super(server, options);
    createInterface({ input: server.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      assert.equal(message.jsonrpc, "2.0");
      this.received.push(message);
      const index = this.#waiting.findIndex(({ matches }) => matches(message));
      if (index >= 0) this.#waiting.splice(index, 1)[0].resolve(message);
    });
  }

  /** The next message from the server that `matches`. */
  next(matches) {
    return new Promise((resolve) => this.#waiting.push({ matches, resolve }));
  }

  send(message) {
    this.server.stdin.write(`${JSON.stringify(message)}\n`);
    if (message.method && "id" in message) return this.next(({ id, method }) => id === message.id && !method);
  }
}

export class HttpWire extends Wire {
  constructor(server, { headers = {}, query = "", ...options } = {}) {
    super(server, options);
    this.headers = { ...headers };
    this.query = query;
  }

  post(message, { headers, signal } = {}) {
    const name = message.params?.name ?? message.params?.uri;
    return http(this.server, `/mcp${this.query}`, {
      method: "POST",
      body: typeof message === "string" ? message : JSON.stringify(message),
      signal,
      headers: {
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        "mcp-protocol-version": this.version,
        ...(this.version >= NEW &&
          message.method && { "mcp-method": message.method, ...(name && { "mcp-name": name }) }),
        ...this.headers,
        ...headers,
      },
    });
  }

  async send(message, options) {
    const { headers, body } = await this.post(message, options);
    if (headers["mcp-session-id"]) this.headers["mcp-session-id"] = headers["mcp-session-id"];
    return body ? JSON.parse(body) : undefined;
  }
}

/** One request to a server that the test started, on a connection of its own. Unlike `fetch`, it can set Host. */
export function http(server, path, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const request = httpRequest(new URL(path, server.url), { agent: false, ...options }, (response) => {
      readText(response).then(
        (body) => resolve({ status: response.statusCode, headers: response.headers, body }),
        reject,
      );
    });
    // As bytes: given a string, Node would write the headers in its encoding too.
    request.on("error", reject).end(body && Buffer.from(body));
  });
}
