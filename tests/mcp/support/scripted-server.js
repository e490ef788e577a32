// An MCP server that misbehaves to order. Run as a program it speaks stdio, and its argument is a folder. There
// `script.json` says what it does, and it notes in `log` each start and each message that it gets.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const NEW = "2026-07-28";
const PAGE = 3;
const tool = (name) => ({ name, description: `Does ${name}.`, inputSchema: { type: "object" } });
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

/** `script` gives `{ revision, tools, endless, touchy }`. */
function responder(script, notifyAll) {
  const added = [];
  let subscription;
  const tools = {
    echo: (args) => ({ content: [], structuredContent: { args } }),
    reply: (args) => args,
    where: () => ({ content: [], structuredContent: { pid: process.pid, cwd: process.cwd(), env: process.env } }),
    big: ({ bytes }) => text("x".repeat(bytes)),
    hang: () => undefined,
    again: (_, { requestState }) =>
      requestState ? text(requestState) : { resultType: "input_required", requestState: "later" },
    offspring: () => text(spawn("sleep", ["300"], { stdio: "ignore" }).pid),
    stubborn() {
      process.on("SIGTERM", () => {});
      setTimeout(() => {}, 300_000);
      return text(process.pid);
    },
    crash() {
      writeSync(2, `${"noise\n".repeat(2000)}out of cheese ${process.env.API_TOKEN ?? ""}\n`);
      process.exit(3);
    },
    grow({ name }) {
      added.push(tool(name));
      const params = subscription && { _meta: subscription };
      if (params || script().revision !== NEW) notifyAll({ method: "notifications/tools/list_changed", params });
      return text("grown");
    },
  };

  return ({ id, method, params = {} }) => {
    const { revision = "2025-11-25", tools: more = [], endless, touchy } = script();
    const capabilities = { tools: { listChanged: true } };
    const cached = revision === NEW && { ttlMs: 60_000, cacheScope: "private" };
    const answer = (result) => result && { id, result: { ...(cached && { resultType: "complete" }), ...result } };
    const refuse = (code, message) => ({ id, error: { code, message } });
    if (id === undefined) return;
    if (method === "server/discover" && touchy) process.exit(1);
    if (method === "server/discover" && cached) return answer({ supportedVersions: [NEW], capabilities, ...cached });
    if (method === "initialize" && !cached) {
      return answer({ protocolVersion: revision, capabilities, serverInfo: { name: "scripted", version: "1" } });
    }
    if (cached && params._meta?.["io.modelcontextprotocol/protocolVersion"] !== NEW) return refuse(-32602, "no _meta");
    if (method === "subscriptions/listen") {
      subscription = { "io.modelcontextprotocol/subscriptionId": id };
      const acknowledged = { _meta: subscription, notifications: params.notifications };
      return { method: "notifications/subscriptions/acknowledged", params: acknowledged };
    }
    if (method === "tools/list") {
      const all = [...[...Object.keys(tools), "refuse"].map(tool), ...added, ...more];
      const end = Number(params.cursor ?? 0) + PAGE;
      const nextCursor = end < all.length ? String(end) : endless && "0";
      return answer({ tools: all.slice(end - PAGE, end), nextCursor, ...cached });
    }
    if (method !== "tools/call") return refuse(-32601, "no such method");
    if (params.name === "refuse") return refuse(params.arguments.code, "not today");
    return answer(Object.hasOwn(tools, params.name) ? tools[params.name](params.arguments, params) : text(params.name));
  };
}

/** The same on HTTP, in this process. `requests` are those that it has had, and `status` makes it refuse. */
export async function listen(home, script = {}) {
  const respond = responder(
    () => script,
    () => {},
  );
  const server = createServer(async (request, response) => {
    const message = request.method === "POST" && (await json(request));
    const seen = { ...message, headers: request.headers, url: request.url };
    server.requests.push(seen);
    response.on("close", () => (seen.isClosed = true));
    if (!message || server.status) return response.writeHead(server.status ?? 405, server.headers).end();
    if (message.id === undefined) return response.writeHead(202).end();
    const reply = respond(message);
    if (reply?.id === undefined) return;
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", ...reply }));
  });
  home.atEnd(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(server, { requests: [], url: `http://127.0.0.1:${server.address().port}/mcp` });
}

export const program = fileURLToPath(import.meta.url);

if (process.argv[1] === program) {
  const folder = process.argv[2];
  const script = () => JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
  const log = (line) => appendFileSync(join(folder, "log"), `${line}\n`);
  const send = (message) => message && console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  log(JSON.stringify({ method: "start", pid: process.pid }));
  if (script().broken) throw new Error("it is broken");
  console.log("A banner, which has no place on standard output");
  const respond = responder(script, send);
  createInterface({ input: process.stdin }).on("line", (line) => {
    log(line);
    if (!script().mute) send(respond(JSON.parse(line)));
  });
}
