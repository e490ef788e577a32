// The two tools, in the forms that real clients are known to need.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "./support/home.js";
import { guest, root } from "./support/paths.js";
import { connect, NEW, test, testEverywhere } from "./support/wire.js";

const stdio = { transport: "stdio" };

testEverywhere("tools have short descriptions and flat schemas of strings", async (t, way) => {
  const wire = await connect(new Home(t), way);
  assert.ok(wire.greeting.instructions.length < 2000);
  const { tools } = await wire.result("tools/list");
  assert.deepEqual(
    tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]),
    [
      ["witmoot_search", ["code"]],
      ["witmoot_execute", ["code", "context", "component"]],
    ],
  );
  for (const { description, inputSchema, outputSchema } of tools) {
    assert.ok(Buffer.byteLength(description) < 2000);
    assert.match(description, /JavaScript/);
    assert.equal(outputSchema, undefined);
    assert.deepEqual(Object.keys(inputSchema), ["type", "properties", "required"]);
    assert.deepEqual(inputSchema.required, ["code"]);
    assert.equal(inputSchema.type, "object");
    for (const parameter of Object.values(inputSchema.properties)) {
      assert.deepEqual(parameter, { type: "string", description: parameter.description });
    }
  }
});

testEverywhere("results carry a type and cache hints only in the revision that has them", async (t, way) => {
  const wire = await connect(new Home(t), way);
  const isNew = way.version === NEW;
  const [{ uri }] = (await wire.result("resources/list")).resources;
  for (const method of ["tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read"]) {
    const { resultType, ttlMs, cacheScope } = await wire.result(method, method.endsWith("read") ? { uri } : {});
    assert.deepEqual([resultType, ttlMs, cacheScope], isNew ? ["complete", 0, "private"] : Array(3).fill(undefined));
  }
  const { resultType } = await wire.result("tools/call", { name: "witmoot_execute", arguments: { code: "1" } });
  assert.equal(resultType, isNew ? "complete" : undefined);
});

for (const transport of ["stdio", "http"]) {
  for (const version of ["2024-11-05", "2025-03-26", "2025-06-18"]) {
    test(`revision ${version} is served (${transport})`, async (t) => {
      const wire = await connect(new Home(t), { transport, version });
      assert.equal(wire.greeting.protocolVersion, version);
      assert.deepEqual(await wire.result("ping"), {});
      assert.equal(await wire.evaluate("6 * 7"), 42);
    });
  }
}

testEverywhere("bad arguments and failed runs are tool errors, whole in the text", async (t, way) => {
  const wire = await connect(new Home(t), way);
  for (const [tool, args, expected] of [
    ["witmoot_execute", undefined, /`code` is missing/],
    ["witmoot_search", { code: "" }, /`code` is missing/],
    ["witmoot_execute", { code: { source: "1" } }, /`code` must be a string/],
    ["witmoot_execute", { script: "1" }, /no parameter `script`; it takes `code`, `context`, `component`/],
    ["witmoot_search", { code: "1", context: "a" }, /no parameter `context`/],
    ["witmoot_execute", { code: "1", context: "a\nb" }, /context label/],
    ["witmoot_execute", { code: "1", component: "AAAA" }, /not both/],
    ["witmoot_execute", { component: "not base64!" }, /`component` is not base64/],
    ["witmoot_execute", { component: btoa("plain text") }, /component/],
    ["witmoot_execute", { code: "\n\nthrow new RangeError('too far')" }, /RangeError: too far[^]*\b3\b/],
    ["witmoot_search", { code: "tb.thought.forward({ content: 'a' })" }, /search/i],
  ]) {
    assert.match((await wire.call(tool, args)).error, expected);
  }
  assert.equal(await wire.evaluate("1", { context: null, component: "" }), 1);
});

testEverywhere("unknown names are protocol errors that offer the known ones", async (t, way) => {
  const wire = await connect(new Home(t), way);
  const failure = async (method, params) => (await wire.request(method, params)).error;
  const tool = await failure("tools/call", { name: "execute", arguments: { code: "1" } });
  assert.equal(tool.code, -32602);
  assert.match(tool.message, /no tool `execute`.*witmoot_execute/);
  assert.equal((await failure("prompts/get", { name: "none" })).code, -32602);
  assert.equal(
    (await failure("resources/read", { uri: "witmoot://none" })).code,
    way.version === NEW ? -32602 : -32002,
  );
  assert.equal((await failure("no/such/method")).code, -32601);

  const { prompts } = await wire.result("prompts/list");
  const prompt = prompts.find((prompt) => prompt.arguments.some(({ required }) => required));
  const missing = await failure("prompts/get", { name: prompt.name });
  assert.ok(missing.message.includes(prompt.arguments.find(({ required }) => required).name), missing.message);
});

test("what the descriptions promise is true", async (t) => {
  const wire = await connect(new Home(t), stdio);
  const [search, execute] = (await wire.result("tools/list")).tools.map(({ description }) => description);

  const [names, signatures] = await Promise.all(
    search.match(/^return .*$/gm).map(async (code) => (await wire.call("witmoot_search", { code })).result),
  );
  assert.match(signatures[0], /revision/);
  const { result: fields } = await wire.call("witmoot_search", { code: "Object.keys(catalog.operations[0])" });
  assert.deepEqual(fields.toSorted(), /as \{(.*)\}/.exec(search)[1].split(", ").toSorted());

  const exported = JSON.stringify(await wire.evaluate(/^Example:\n([^]*?)\n\n/m.exec(execute)[1]));
  for (const [, content] of execute.matchAll(/content: "(.*?)"/g)) assert.ok(exported.includes(content), content);
  for (const [, name] of execute.matchAll(/tb\.(thought\.[\w.]*\w)/g)) assert.ok(names.includes(name), name);
  assert.match(execute, /A run may take 30s\. Results are cut at 24000 characters\.$/);
});

test("the examples run", async (t) => {
  const wire = await connect(new Home(t), stdio);
  const example = (name) => readFileSync(join(root, "examples", name), "utf8");
  const { result: operations } = await wire.call("witmoot_search", { code: example("search.js") });
  assert.equal(operations[0].name, "thought.branch");
  const { branches, decisions } = await wire.evaluate(example("investigate.js"));
  assert.deepEqual([branches, decisions], [["cold-cache", "noisy-neighbour"], 1]);
});

test("code is taken as models write it", async (t) => {
  const wire = await connect(new Home(t), stdio);
  for (const code of [
    "```js\nreturn 42;\n```",
    "async () => 42",
    "const answer: number = await Promise.resolve(42); answer",
  ]) {
    assert.equal(await wire.evaluate(code), 42, code);
  }
});

test("a long result is cut, and its real size stated", async (t) => {
  const wire = await connect(new Home(t), stdio);
  const reply = await wire.execute(`"x".repeat(100_000)`);
  assert.equal(reply.truncated, true);
  assert.ok(JSON.stringify(reply).length < 25_000);
  assert.match(JSON.stringify(reply), /100,?00\d/);
});

testEverywhere("a compiled script runs, from base64 with or without line breaks", async (t, way) => {
  const wire = await connect(new Home(t), way);
  const base64 = readFileSync(guest("example_script")).toString("base64");
  for (const [component, number] of [
    [base64, 2],
    [base64.replace(/.{76}/g, "$&\n"), 4],
  ]) {
    const { result, error } = await wire.call("witmoot_execute", { component });
    assert.deepEqual([error, result?.kind, result?.number], [undefined, "revision", number]);
  }
});

test("with components turned off, none is offered or run", async (t) => {
  const wire = await connect(new Home(t, { component: 0 }), stdio);
  const { inputSchema } = (await wire.result("tools/list")).tools[1];
  assert.deepEqual([Object.keys(inputSchema.properties), inputSchema.required], [["code", "context"], ["code"]]);
  const { error } = await wire.call("witmoot_execute", { component: "AGFzbQ0AAQA=" });
  assert.match(error, /turned off/);
});

testEverywhere("what is too large gets an error that names the limit, and the server goes on", async (t, way) => {
  const wire = await connect(new Home(t, { input: 10_000, component: 10_000 }), way);
  // The longest spelling in JSON of a script that is within the limit.
  assert.equal(await wire.evaluate(`1 //${"\u0001".repeat(9_990)}`), 1);
  assert.match((await wire.execute(`1 //${"x".repeat(10_000)}`)).error, /input/);

  const message = wire.scriptMessage(`1 // ${'"}\\'.repeat(1_000_000)}`);
  const { error } = await wire.send(message);
  assert.equal(error.code, -32600);
  assert.match(error.message, /larger than \d+ bytes.*`input` or `component` limit/);
  assert.equal(await wire.evaluate("2"), 2);
});
