// `witmoot plugin test` runs each script in this folder. A script fails by throwing.
/* global tb */

const greeting = await tb.call("{{name}}.hello", { name: "Ada" });
if (greeting !== "Hello, Ada!") throw new Error(`the greeting was ${JSON.stringify(greeting)}`);

const refusal = await tb.call("{{name}}.hello", { name: " " }).catch((error) => error.code);
if (refusal !== "invalid-argument") throw new Error(`an empty name gave ${JSON.stringify(refusal)}`);
