// Prints server.json for one release on GitHub: node release/registry.js OWNER/REPOSITORY TAG BUNDLE...
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

const [repository, tag, ...bundles] = process.argv.slice(2);
const server = JSON.parse(readFileSync(new URL("../server.json", import.meta.url)));
const isOfThisVersion = (bundle) => basename(bundle).startsWith(`witmoot-${server.version}-`);
if (tag !== `v${server.version}` || bundles.length === 0 || !bundles.every(isOfThisVersion)) {
  console.error(
    `server.json is of ${server.version}, so give OWNER/REPOSITORY, the tag v${server.version} and that version's bundles`,
  );
  process.exit(2);
}

const url = `https://github.com/${repository}`;
const packages = bundles.map((bundle) => ({
  registryType: "mcpb",
  identifier: `${url}/releases/download/${tag}/${basename(bundle)}`,
  version: server.version,
  fileSha256: createHash("sha256").update(readFileSync(bundle)).digest("hex"),
  transport: { type: "stdio" },
}));
const name = server.name.replace("OWNER", repository.split("/")[0]);
console.log(JSON.stringify({ ...server, name, repository: { url, source: "github" }, packages }, null, 2));
