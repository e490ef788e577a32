// The speed targets of a server under load.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binary, targetFolder } from "../mcp/support/paths.js";
import { interleave, timed } from "./measure.js";
import { thoughtText } from "./subjects.js";

const script = (code) => ["tools/call", { name: "witmoot_execute", arguments: { code } }];

/** One request at a time on a bare socket. Node's own client is slower than the server, and would hide any difference. */
async function openClient(port, name) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
  await once(socket, "connect");
  const head =
    `POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: application/json, text/event-stream\r\n` +
    `content-type: application/json\r\nmcp-protocol-version: 2025-11-25\r\nx-witmoot-agent: ${name}\r\n`;
  let [received, waiting] = ["", undefined];
  socket.on("error", (error) => waiting?.reject(error)).on("close", () => waiting?.reject(new Error("disconnected")));
  socket.on("data", (text) => {
    received += text;
    const start = received.indexOf("\r\n\r\n") + 4;
    if (start < 4 || received.length < start + Number(/content-length: (\d+)/.exec(received)[1])) return;
    if (received.startsWith("HTTP/1.1 200")) waiting.resolve(received.slice(start));
    else waiting.reject(new Error(received));
    received = "";
  });
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
      socket.write(`${head}content-length: ${body.length}\r\n\r\n${body}`);
    });
  async function execute(code) {
    const { result, error } = JSON.parse(JSON.parse(await request(...script(code))).result.content[0].text);
    assert.equal(error, undefined);
    return result;
  }
  return { request, execute, close: () => socket.destroy() };
}

/** The server is killed outright afterwards, so it has no chance to save what it should have saved before. */
export async function withServer(home, work) {
  const env = { WITMOOT_HOME: home, WITMOOT_PROJECT: "bench", WITMOOT_CACHE_DIR: join(targetFolder, "bench-cache") };
  const args = ["serve", "--listen", "127.0.0.1:0", "--timeout", "10m"];
  const server = spawn(binary, args, { env, stdio: ["ignore", "inherit", "pipe"] });
  const closed = once(server, "close");
  try {
    const [line] = await once(createInterface({ input: server.stderr }), "line");
    const port = /^Listening on .*:(\d+)\//.exec(line)?.[1] ?? assert.fail(line);
    return await work((name) => openClient(Number(port), name), Number(port));
  } finally {
    server.kill("SIGKILL");
    await closed;
  }
}

export async function manyClients(subjects, { clients = 256, each = 20, rounds = 6 } = {}) {
  const home = subjects.home();
  // The first thought may have to wait for the compiler, which is not what is measured.
  subjects.command(home, ["exec", "-e", `tb.thought.forward({ content: "${thoughtText}" })`]);
  let thoughts = 1;
  const times = await withServer(home, async (open) => {
    const all = await Promise.all(Array.from({ length: clients }, (_, number) => open(`client-${number}`)));
    const fromAll = (work) => async () => {
      const repeat = async (client) => {
        for (let i = 0; i < each; i++) await work(client);
      };
      return (await timed(() => Promise.all(all.map(repeat)))()) / (clients * each);
    };
    const samplers = {
      ours: fromAll(async (client) => {
        const { number } = await client.execute(
          `return tb.thought.forward({ content: "${thoughtText} ${++thoughts}" })`,
        );
        assert.equal(number, (client.thoughts = (client.thoughts ?? 0) + 1));
      }),
      baseline: fromAll(async (client) =>
        assert.ok((await client.request("tools/list", {})).includes("witmoot_execute")),
      ),
    };
    return interleave(samplers, { warmUp: 1, rounds, perRound: 1 });
  });
  const { ok, entries } = JSON.parse(subjects.command(home, ["verify", "--json"]));
  assert.deepEqual({ ok, entries }, { ok: true, entries: thoughts });
  return times;
}

export function besideEndlessScripts(subjects, { calls = 1000, rounds = 6 } = {}) {
  return withServer(subjects.home(), async (open) => {
    const client = await open("bystander");
    let runs = 0;
    async function p99() {
      const times = [];
      const call = timed(async () => assert.equal(await client.execute(`return ${++runs} + 1`), runs + 1));
      while (times.length < calls) times.push(await call());
      return times.sort((a, b) => a - b)[Math.ceil(calls * 0.99) - 1];
    }
    const pause = () => new Promise((resolve) => setTimeout(resolve, 300));
    async function beside() {
      const hogs = [await open("first"), await open("second")];
      let ended = 0;
      for (const hog of hogs) hog.execute("for (;;) {}").catch(() => ended++);
      await pause();
      const time = await p99();
      assert.equal(ended, 0);
      for (const hog of hogs) hog.close();
      await pause();
      return time;
    }
    return interleave({ ours: beside, baseline: p99 }, { warmUp: 1, rounds, perRound: 1 });
  });
}

export const loadRows = [
  {
    name: "many-clients",
    work: "The server's time for a synced thought, from 256 HTTP clients",
    against: "for their `tools/list`",
    unit: "ms",
    target: 4,
    measure: manyClients,
  },
  {
    name: "endless-scripts",
    work: "p99 of a trivial script over HTTP, beside two endless ones",
    against: "on an idle server",
    unit: "ms",
    target: 10,
    measure: besideEndlessScripts,
  },
];
