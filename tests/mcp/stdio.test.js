import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { binary } from "./support/paths.js";
import { connect, NEW, OLD, replyOf, StdioWire, test } from "./support/wire.js";

for (const version of [OLD, NEW]) {
  test(`a malformed line is answered, before the first request or after it (${version})`, async (t) => {
    const wire = new StdioWire(new Home(t).spawn(["mcp"]), { version });
    const sendMalformedLines = async () => {
      for (const [line, code, id] of [
        ["not JSON", -32700],
        ['{"jsonrpc":"2.0","id":1,"method":', -32700],
        [Buffer.from([0xff, 0xfe, 0x00]), -32700],
        ["[]", -32600],
        ['{"jsonrpc":"1.0","id":"old","method":"ping"}', -32600, "old"],
        [
          `{"method":"ping","params":{"a":${"[".repeat(5000)}${"]".repeat(5000)}},"jsonrpc":"2.0","id":"deep"}`,
          -32700,
          "deep",
        ],
        [JSON.stringify({ ...wire.scriptMessage("'\ud83d'"), id: "half an emoji" }), -32700, "half an emoji"],
      ]) {
        wire.server.stdin.write(line);
        wire.server.stdin.write("\n");
        const answer = await wire.next(() => true);
        assert.deepEqual([answer.error.code, answer.id ?? undefined], [code, id], String(line).slice(0, 60));
      }
      // Nothing waits on these, so they get no answer.
      wire.server.stdin.write(
        '\n \r\n{"jsonrpc":"2.0","id":99,"result":{}}\n{"jsonrpc":"2.0","method":"unheard/of"}\n',
      );
    };
    await sendMalformedLines();
    await wire.open();
    assert.equal(await wire.evaluate("1"), 1);
    await sendMalformedLines();
    assert.equal(await wire.evaluate("2"), 2);
  });

  test(`only protocol messages reach stdout, and the server exits with its stdin (${version})`, async (t) => {
    const wire = await connect(new Home(t), { transport: "stdio", version });
    const { logs } = await wire.execute(`console.log("out"); console.error("err")`);
    assert.match(logs.join(), /out.*err/);
    wire.server.stdin.end();
    assert.equal(await wire.server.exited, 0);
    assert.deepEqual(
      wire.received.map(({ id }) => id),
      [1, 2],
    );
  });
}

test("a message may come in pieces, with a byte-order mark and CRLF, or share a write with others", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio" });
  const [first, second] = [wire.scriptMessage("'一'"), wire.scriptMessage("'二'")];
  const answers = Promise.all([first, second].map((message) => wire.next(({ id }) => id === message.id)));
  const bytes = Buffer.from(`\ufeff${JSON.stringify(first)}\r\n${JSON.stringify(second)}\r\n`);
  const middleOfCharacter = bytes.indexOf("一") + 1;
  // The ping's answer shows that the server has read the first piece by itself.
  const ping = wire.message("ping");
  wire.server.stdin.write(
    Buffer.concat([Buffer.from(`${JSON.stringify(ping)}\n`), bytes.subarray(0, middleOfCharacter)]),
  );
  await wire.next(({ id }) => id === ping.id);
  wire.server.stdin.write(bytes.subarray(middleOfCharacter));
  assert.deepEqual(
    (await answers).map(({ result }) => replyOf(result).result),
    ["一", "二"],
  );
});

test("many calls at once each get their own answer", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio" });
  const expected = Array.from({ length: 100 }, (_, i) => `${i} `.repeat(5000));
  assert.deepEqual(await Promise.all(expected.map((_, i) => wire.evaluate(`"${i} ".repeat(5000)`))), expected);
});

test("answers far larger than the socket's buffer arrive whole", async (t) => {
  const wire = await connect(new Home(t, { result: 10_000_000 }), { transport: "stdio" });
  const answers = await Promise.all(["a", "b"].map((letter) => wire.evaluate(`"${letter}".repeat(3_000_000)`)));
  assert.ok(answers[0] === "a".repeat(3_000_000) && answers[1] === "b".repeat(3_000_000));
});

test("pipes work as well as the sockets that Node makes", async (t) => {
  const shell = new Home(t).spawn(["-c", 'cat | "$0" mcp | cat', binary], {
    program: "/bin/sh",
    env: { PATH: process.env.PATH },
  });
  const wire = await new StdioWire(shell).open();
  assert.equal(await wire.evaluate("6 * 7"), 42);
  shell.stdin.end();
  assert.equal(await shell.exited, 0);
});

test("every request in a file is answered, the last one even without its newline", async (t) => {
  const home = new Home(t);
  const wire = await connect(home, { transport: "stdio", version: NEW });
  const requests = ["await new Promise((wake) => setTimeout(wake, 200)); 'slow'", "'quick'"];
  const [input, output] = [join(home.folder, "requests"), join(home.folder, "responses")];
  writeFileSync(input, requests.map((code) => JSON.stringify(wire.scriptMessage(code))).join("\n"));
  const files = [openSync(input, "r"), openSync(output, "w")];
  assert.equal(await home.spawn(["mcp"], { stdio: [...files, "inherit"] }).exited, 0);
  files.forEach((file) => closeSync(file));
  const lines = readFileSync(output, "utf8").trim().split("\n");
  assert.deepEqual(lines.map((line) => replyOf(JSON.parse(line).result).result).toSorted(), ["quick", "slow"]);
});

test("a client that leaves before its first request is no error", async (t) => {
  assert.equal(await new Home(t).run("mcp"), "");
});

test("the server exits when nobody reads its answers any more", async (t) => {
  const wire = await connect(new Home(t), { transport: "stdio" });
  wire.server.stdout.destroy();
  wire.request("ping");
  assert.equal(await wire.server.exited, 0);
});
