// What watches a server: a scraper, a reader of its events, a collector of its spans, and a reader of its log.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { eventually } from "./home.js";
import { http } from "./wire.js";

export const bearer = (token) => ({ authorization: `Bearer ${token.trim()}` });

/** Each sample's value, by its name and labels as they are written. */
export async function scrape(server, headers) {
  const { status, body } = await http(server, "/metrics", { headers });
  assert.equal(status, 200, body);
  const samples = body.split("\n").filter((line) => line && !line.startsWith("#"));
  return new Map(samples.map((line) => /^(.*) (\S+)$/.exec(line)).map(([, name, value]) => [name, Number(value)]));
}

/** Starts `witmoot serve`, and gives the child with its `url` and the `lines` of its standard error. */
export async function serveLogged(home, args = []) {
  const server = home.spawn(["serve", "--listen", "127.0.0.1:0", ...args], { stdio: ["ignore", "inherit", "pipe"] });
  server.lines = linesOf(server.stderr);
  const address = () => /Listening on (http:[^\s"]+)/.exec(server.lines.join("\n"))?.[1];
  await eventually(
    "the server listens",
    () => (assert.equal(server.exitCode, null, server.lines.join("\n")), address()),
  );
  server.url = new URL(address());
  return server;
}

export function linesOf(stream) {
  const lines = [];
  createInterface({ input: stream }).on("line", (line) => lines.push(line));
  return lines;
}

export class EventStream {
  /** Every block of the stream, as its fields. A comment's field is "". */
  blocks = [];
  ended = false;

  static async open(server, query = "", headers = {}) {
    const [response] = await once(
      request(new URL(`/events${query}`, server.url), { headers, agent: false }).end(),
      "response",
    );
    assert.equal(response.statusCode, 200);
    assert.equal(response.headers["content-type"], "text/event-stream");
    return new EventStream(response);
  }

  constructor(response) {
    this.response = response;
    let rest = "";
    response.setEncoding("utf8").on("data", (text) => {
      const blocks = (rest + text).split("\n\n");
      rest = blocks.pop();
      const fields = (block) => block.split("\n").map((line) => /^(\w*): ?(.*)$/s.exec(line).slice(1));
      this.blocks.push(...blocks.map((block) => Object.fromEntries(fields(block))));
    });
    response.on("error", () => {}).on("close", () => (this.ended = true));
  }

  get entries() {
    return this.blocks.filter(({ data, event }) => data && !event).map(({ data }) => JSON.parse(data));
  }

  /** The numbers of the entries so far, once the one numbered `last` has come. */
  async upTo(last) {
    await eventually(`entry ${last} comes`, () => Number(this.blocks.findLast(({ data }) => data)?.id) >= last);
    return this.entries.map(({ seq }) => seq);
  }

  close() {
    this.response.destroy();
  }
}

/** Takes OTLP over HTTP. With `isDeaf` it never answers. */
export async function startCollector(home, { isDeaf = false } = {}) {
  const collector = { spans: [], requests: [] };
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming);
    collector.requests.push({ path: incoming.url, headers: incoming.headers, body });
    collector.spans.push(...spansIn(body));
    if (!isDeaf) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  collector.url = `http://127.0.0.1:${server.address().port}`;
  collector.stop = () => (server.close(), server.closeAllConnections());
  home.atEnd(collector.stop);
  return collector;
}

// The numbers are those of the fields in OpenTelemetry's trace.proto.
function spansIn(body) {
  const text = (bytes, encoding) => bytes?.toString(encoding);
  const attributes = (pairs = []) =>
    Object.fromEntries(pairs.map(fields).map((pair) => [text(pair[1][0]), text(fields(pair[2][0])[1]?.[0])]));
  return fields(body)[1]
    .map(fields)
    .flatMap((group) => {
      const resource = attributes(fields(group[1][0])[1]);
      return group[2]
        .flatMap((scope) => fields(scope)[2])
        .map(fields)
        .map((span) => ({
          trace: text(span[1][0], "hex"),
          id: text(span[2][0], "hex"),
          parent: text(span[4]?.[0], "hex"),
          name: text(span[5][0]),
          attributes: attributes(span[9]),
          failed: fields(span[15]?.[0] ?? Buffer.of())[3]?.[0] === 2,
          resource,
        }));
    });
}

/** A protocol buffer's values, by the number of their field. */
function fields(bytes) {
  const found = {};
  let at = 0;
  const take = (length) => bytes.subarray(at, (at += length));
  const varint = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * varint());
  const readers = { 0: varint, 1: () => take(8), 2: () => take(varint()), 5: () => take(4) };
  while (at < bytes.length) {
    const key = varint();
    (found[key >> 3] ??= []).push(readers[key & 7]());
  }
  return found;
}
