// Each target, by its program in src/bin, with the inputs that it starts from. A NUL parts an input's texts.
import { readFileSync, readdirSync } from "node:fs";

const root = new URL("../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const files = (folder, ending) =>
  readdirSync(new URL(folder, root), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => read(folder + name));
const lines = (...records) => records.map((record) => JSON.stringify(record)).join("\n");
const section = (name, text) => String.fromCharCode(0, 1 + name.length + text.length, name.length) + name + text;

const patch =
  "*** Begin Patch\n*** Update File: a.rs\n*** Move to: b.rs\n*** Add File: c\n*** Delete File: d\n*** End Patch";
const transcripts = [
  JSON.stringify(
    {
      events: [
        { type: "file", path: "a", change: "added" },
        { type: "decision", title: "t", rationale: "r" },
        { type: "note", text: "\ud83d" },
      ],
    },
    null,
    1,
  ),
  lines(
    {
      type: "assistant",
      cwd: "/repo",
      timestamp: "2030-01-01T00:00:00Z",
      message: { content: [{ type: "tool_use", id: "1", name: "Write", input: { file_path: "/repo/a" } }] },
    },
    {
      type: "user",
      toolUseResult: { type: "create" },
      message: { content: [{ type: "tool_result", tool_use_id: "1", is_error: false }] },
    },
  ),
  lines(
    { type: "session_meta", payload: { cwd: "C:\\repo" } },
    { type: "response_item", payload: { type: "custom_tool_call", name: "apply_patch", call_id: "1", input: patch } },
    {
      type: "response_item",
      payload: {
        type: "function_call",
        name: "shell",
        call_id: "2",
        arguments: JSON.stringify({ command: `cd x && ${patch}` }),
      },
    },
    {
      type: "response_item",
      payload: {
        type: "custom_tool_call_output",
        call_id: "1",
        output: "Success. Updated the following files:\nM a.rs",
      },
    },
    { type: "response_item", payload: { type: "function_call_output", call_id: "2", output: "Exit code: 0" } },
  ),
  lines({
    messages: [
      { type: "gemini", toolCalls: [{ id: "1", name: "write_file", status: "success", args: { file_path: "a" } }] },
    ],
  }),
  lines(
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "search_replace", arguments: '{"path":"a"}' } }] },
    { role: "tool", tool_call_id: "1", content: "The file has been updated" },
  ),
];

const scripts = [
  "async () => { for await (const a of f()) try { await a } catch { } finally { } }",
  "Code:\n```ts\nenum E { A = 1, B }\ninterface I { a?: 1 }\nconst f = <T,>(a: T, b?: E): T => a! as T satisfies T;\nf<number>(1)\n```\nDone.",
  "abstract class A<T> extends B<T> implements C { private x!: T; declare y; abstract f(): void; constructor(readonly a = 1) { super() } }",
  "#!/bin/x\nimport a, { b as c, type D } from './a.js'; import * as e from 'e'; export const f = import('f');\nexport default async function () {}",
  "function main() { return `${1}` }\nif (a) { b } else c;\n{ a: /x/u, ...d }",
];

const markdown =
  "# Title\n\nText\n===\n\n###### a.js\n\n```js\n1\n```\n\n<!-- witmoot:markdown -->\n> - a\n<!-- /witmoot:markdown -->\n\n###### package.json\n~~~\n{}\n~~~\n";

export const programs = {
  catalog: {
    package: [
      "\0asm\r\0\x01\0" +
        section("witmoot:manifest", "name='a'\nversion='1.0.0'\ndescription='A.'") +
        section("witmoot:wit", "package a:a; world w { export f: func(); }") +
        section("witmoot:format", "1") +
        section("witmoot:signature", "\x01"),
    ],
    manifest: files("plugins/", "plugin.toml"),
    wit: [
      read("fuzz/types.wit"),
      "package a:a; world w { import b:b/c; /// Does it.\n export f: func(a: list<u8>) -> result<_, string>; } package b:b { interface c { g: func(); resource r; } }",
    ],
    template: ["{a} and {{b}} {c}\0{b}\0{a}"],
    tool_schema: [
      '{"type":"object","required":["a"],"properties":{"a":{"$ref":"#/$defs/a"},"b c":{"anyOf":[{"enum":[1,"x"]},{"const":null}],"description":"*/"}},"additionalProperties":{"type":["string","null"]},"$defs":{"a":{"type":"array","items":{"allOf":[{"$ref":"#"}]}}}}\0get-it\0get_it',
    ],
    network_rule: [
      "https://*.example.com\0https://a.example.com.\0https://A.example.com:443/x",
      "http://127.0.0.1:8080\0*\0http://0x7f.1:8080",
      "http://[::1]\0http://[::1]:80\0http://[0::1]",
    ],
    text_file: ["\ufeffa\r\n天气\r", "a\0b\0\r\0"],
  },
  runtime: {
    arguments: [
      '{"flag":true,"small":[1,-1,2,-2,3.0,1e3],"wide":["18446744073709551615",-9007199254740993],"floats":[0.1,"NaN"],"letter":"\\ud83d","text":"é","item_id":7}',
      '{"any":{"a":[1]},"bytes":"AQI","points":[{"x":1,"longName":null}],"colour":"DARK_GREEN","marks":["read"],"figures":["dot",{"tag":"circle","val":1},{"tag":"maybe"}]}',
      '{"twice":{"tag":"some","val":null},"outcome":{"tag":"ok","val":[null,1]},"marks":{"writeAll":true},"bytes":[1]}',
    ],
    git_patch: [
      "a1 b1\n:100644 100644 c d R90\0f\0g\0\0index c..d 100644\n@@ -1 +1 @@\n-a\n+b\n\\ No newline\na2 b2\n",
    ],
    git_listing: [
      ["c", "t", "p", "A", "a@b", "2030-01-01T00:00:00Z", "7", "Subject"].join("\0"),
      `${"a".repeat(40)} 1 1 1\nfilename "a\\tb"\n`,
      "\0c A\n\nsrc/a.rs\n",
      "3\nabc\n0\n\n",
    ],
    git_path: ['"a\\303\\251\\t\\"b"', "é\\x5c"],
    sandbox_path: ["/project/docs/\0/project//docs/./a.md", "/workspace/../host\0/host"],
  },
  edges: {
    stdio_outline: ['{"jsonrpc":"2.0","method":"tools/call","params":{"id":1,"a":["}\\"",{}]},"id":"7"}'],
    jsonc: [
      '{\r\n  // a\r\n  "s": { "w": [1,], /* , */ "x": null, },\r\n}\0s\0w',
      '{"a":[{"b":1}]} // c\0a\x001',
      "\0a\0b",
      '{"a":{"b":1,\n"c":2 // c\n,"b":3}}\0a\0b',
      '{"a":{\n"c":1, // c\n"b":2\n,\n"d":3}}\0a\0b',
      '{"a":{"c":1 // c\r},"e":null}\0e\0b',
    ],
    oci_reference: [`[::1]:5000/team/my--tools_2.x:1.0.0-rc.1@sha256:${"a".repeat(64)}`, "index.docker.io/a/b"],
    chat_stream: [
      '\ufeff: hi\r\ndata: {"a":\r\ndata: "é"}\r\n\r\nerror: x\n{"error":1}\ndata: [DONE]\n',
      ' {\n"choices":[]}',
    ],
    session_id: ["1.0a1b.Y2xpZW50", " a client\t天 "],
    imported_json: [String.raw`"\ud83d\ude00 \ud83d \\ud83d \ude00\u00e9"`],
    long_text: ["a😀天é😀😀😀天天天éé😀"],
  },
  store: {
    search_terms: ['Caching "CAFÉS" OR x* 用Redis缓存 ｶﾞｽ हिन्दी'],
    postgres_url: [
      "postgresql://u:p@ss@[::1]:5433,b/d?sslmode=verify-ca&sslrootcert=%2Fa&schema=s_1&connection_limit=9&pgbouncer=true",
      "postgres:///d?host=/run&ssl=1&socket_timeout=5&application_name=a@b",
    ],
    index_key: ["-0\x001e3\x000.5", "true\0ab\0abc"],
  },
  board: {
    transcript: transcripts,
    glob: ["src/**/*.{rs,t[a-z]}\0src/[!b]?/\\*\0src/ab/c.rs", "[a-c]*\0*[!x]\0ab"],
    board_path: ["/repo/a/../b//c/.", "/project/../../a", "../a"],
  },
  notebook: {
    notebook_file: [
      `<!-- srcbook:{"language":"typescript","tsconfig.json":"-->"} -->\n\n${markdown}`,
      ...files("tests/fixtures/", ".src.md"),
    ],
    notebook_cells: [`tTitle #\0m${markdown}\0c${markdown}\0ma\0mb\0nname`],
    markup: [`${markdown}1. *a* [b](c) <d> _e_\n\t|a|\n|-|\n&amp; $f$`],
  },
  plugins: {
    dates: [
      "on March 8th, 2023, 3 days ago, last Friday, next month, 2024-02-29, the day before yesterday\x002030-12-31",
      "二〇二三年十月二十三日 上周五 去年 三天前 先週 last summer, in two weeks",
    ],
    timestamp: ["2030-01-31T09:15:00.250+05:30", "2030-01-31", "1970-01-01 00:00:00Z", "2030-01-31T09:14:00+050101"],
    schedule: ["30 9 * * MON-FRI\0Europe/Paris", "*/5 1-3,7 L 2 5#2", "@daily", "every 1h 30m"],
    skill: [
      '---\nname: a\ndescription: >\n  b\n  c\nx: &x [1, {y: "z"}]\ny: *x\n---\nBody',
      "---\ndescription: a: b\n---\n",
    ],
    file_path: ["a/./b//../c", "/project/", "/hostile"],
  },
  engine: { script: [...scripts, read("examples/investigate.js")], module: scripts },
};
