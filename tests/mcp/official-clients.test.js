import assert from "node:assert/strict";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Home } from "./support/home.js";
import { binary } from "./support/paths.js";
import { NEW, replyOf, test } from "./support/wire.js";

const libraries = {
  "@modelcontextprotocol/sdk": { Client, StdioClientTransport, StreamableHTTPClientTransport },
  "@modelcontextprotocol/client": { ...v2, ...v2Stdio, options: { versionNegotiation: { mode: { pin: NEW } } } },
};

async function start(home, library, transport) {
  const client = new library.Client({ name: "official-client", version: "1" }, library.options);
  const errors = [];
  client.onerror = (error) => errors.push(error);
  home.atEnd(() => client.close());
  const server = transport === "http" && (await home.serve());
  await client.connect(
    server
      ? new library.StreamableHTTPClientTransport(server.url)
      : new library.StdioClientTransport({ command: binary, args: ["mcp"], env: home.env, cwd: home.folder }),
  );
  return {
    client,
    async run(name, code) {
      const { result, error } = replyOf(await client.callTool({ name, arguments: { code } }));
      assert.equal(error, undefined);
      return result;
    },
    async stop() {
      assert.deepEqual(errors, []);
      await client.close();
      if (!server) return;
      server.kill("SIGTERM");
      assert.equal(await server.exited, 0);
    },
  };
}

const chain = `
  const first = await tb.thought.forward({ content: "Requests slow down after each deploy" });
  const second = await tb.thought.forward({ content: "The database is to blame" });
  const branch = await tb.thought.branch({ parentThoughtId: first.id, branchId: "cache", content: "缓存 starts cold" });
  const revision = await tb.thought.revision({ targetThoughtId: second.id, content: "The database is idle" });
  return [first, second, branch, revision];`;

for (const [name, library] of Object.entries(libraries)) {
  for (const transport of ["stdio", "http"]) {
    test(`${name} searches, branches, revises, and reads it back after a restart (${transport})`, async (t) => {
      const home = new Home(t);
      const before = await start(home, library, transport);
      const { tools } = await before.client.listTools();
      const [search, execute] = tools.map((tool) => tool.name);
      const found = await before.run(search, `catalog.find("branch").map((operation) => operation.name)`);
      assert.equal(found[0], "thought.branch");

      const thoughts = await before.run(execute, chain);
      assert.deepEqual(
        thoughts.map(({ number }) => number),
        [1, 2, 3, 3],
      );
      await before.stop();

      const after = await start(home, library, transport);
      const { sessionId } = thoughts[0];
      const stored = await after.run(execute, `tb.thought.session.get({ sessionId: "${sessionId}" })`);
      const [first, second, branch, revision] = thoughts.map(({ id }) => id);
      assert.deepEqual(
        stored.thoughts.map(({ id, content, parentThoughtId, targetThoughtId }) => [
          id,
          content,
          parentThoughtId ?? targetThoughtId,
        ]),
        [
          [first, "Requests slow down after each deploy", null],
          [second, "The database is to blame", null],
          [revision, "The database is idle", second],
          [branch, "缓存 starts cold", first],
        ],
      );
      await after.stop();
      await home.run("verify");
    });

    test(`${name} reads every prompt and resource (${transport})`, async (t) => {
      const { client, run, stop } = await start(new Home(t), library, transport);
      const catalog = await run("witmoot_search", "({ prompts: catalog.prompts, resources: catalog.resources })");
      const names = (list) => list.map(({ name }) => name);

      const { prompts } = await client.listPrompts();
      assert.notEqual(prompts.length, 0);
      assert.deepEqual(names(prompts), names(catalog.prompts));
      for (const prompt of prompts) {
        const values = Object.fromEntries(prompt.arguments.map(({ name }) => [name, `<${name}'s value>`]));
        const { messages } = await client.getPrompt({ name: prompt.name, arguments: values });
        for (const value of Object.values(values)) assert.ok(messages[0].content.text.includes(value));
      }

      const { resources } = await client.listResources();
      assert.notEqual(resources.length, 0);
      const { resourceTemplates } = await client.listResourceTemplates();
      const isTemplate = ({ uri }) => uri.includes("{");
      assert.deepEqual(names(resources), names(catalog.resources.filter((resource) => !isTemplate(resource))));
      assert.deepEqual(names(resourceTemplates), names(catalog.resources.filter(isTemplate)));
      for (const { uri, mimeType } of resources) {
        const [content] = (await client.readResource({ uri })).contents;
        assert.deepEqual([content.uri, content.mimeType], [uri, mimeType]);
        assert.notEqual(content.text, "");
      }
      await stop();
    });
  }
}
