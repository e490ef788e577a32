// A server's memory after many runs of every kind, failures included.
import assert from "node:assert/strict";
import { Home } from "../mcp/support/home.js";
import { connect } from "../mcp/support/wire.js";
import { memory, sized, test } from "./support.js";

const RUNS = sized(2_000, 100_000);
const CLIENTS = 4;
/** At full size, a leak of 210 bytes a run exceeds it. */
const MOST_GROWTH_MIB = 16;

// No two sources, names or contexts are alike, so that whatever is kept by one of them shows.
const KINDS = [
  (n) => [`return ${n} + 1`],
  (n) => [`console.log("x".repeat(1000)); await tb.vars.set("n", ${n})`, { context: `context-${n}` }],
  (n) => [`await tb.thought.forward({ content: "Thought ${n}" })`],
  (n) => [`(await tb.thought.session.list()).sessions.length + ${n}`],
  (n) => [`await new Promise((wake) => setTimeout(wake)); new Array(20_000).fill(${n}).length`],
  (n) => [`await tb.nothing${n}.there()`, undefined, /unknown-operation/],
  (n) => [`throw new Error("Failure ${n}")`, undefined, /Failure/],
  (n) => [`const = ${n}`, undefined, /SyntaxError/],
];

for (const transport of ["stdio", "http"]) {
  test(`${RUNS} runs leave memory flat (${transport})`, async (t) => {
    const client = await connect(new Home(t), { transport });
    const [sizes, tenth] = [[], RUNS / 10];
    for (let run = 0; run < RUNS;) {
      const end = run + tenth;
      const worker = async () => {
        while (run < end) {
          const [code, more, error = /^$/] = KINDS[run % KINDS.length](run++);
          assert.match((await client.execute(code, more)).error ?? "", error);
        }
      };
      await Promise.all(Array.from({ length: CLIENTS }, worker));
      client.received?.splice(0);
      // Without the store's pages, which the kernel may map or drop as it likes.
      sizes.push(Math.round(memory(client.server, "RssAnon")));
    }
    t.diagnostic(`MiB after each tenth: ${sizes.join(", ")}`);
    // The lowest of three, since freed memory goes back to the system in bursts.
    assert.ok(Math.min(...sizes.slice(-3)) - Math.min(...sizes.slice(0, 3)) <= MOST_GROWTH_MIB, sizes.join());
  });
}
