import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defaultClientConditions, defineConfig, type Plugin } from "vite";

const here = import.meta.dirname;
const manual = join(here, "../../docs");
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** Adds what the server needs beside the page: the manual, the list of views, and compressed twins. */
const forTheServer: Plugin = {
  name: "for-the-server",
  generateBundle() {
    const emit = (fileName: string, source: string | Buffer) => this.emitFile({ type: "asset", fileName, source });
    emit("views.txt", readdirSync(join(here, "src/views")).join("\n"));
    for (const file of filesIn(manual)) {
      emit(`docs/${file.slice(manual.length + 1).replaceAll("\\", "/")}`, readFileSync(file));
    }
  },
  writeBundle({ dir = "" }) {
    for (const file of filesIn(dir).filter((file) => /\.(css|html|js|md)$/.test(file))) {
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
    }
  },
};

const titles = readdirSync(manual)
  .filter((name) => name.endsWith(".md"))
  .map((name) => [name.replace(/\.md$/, ""), /^# (.+)/m.exec(readFileSync(join(manual, name), "utf8"))?.[1] ?? name]);

// `npx vite` serves the sources, and passes these on to a `witmoot serve` on its usual port.
const witmoot = { target: "http://127.0.0.1:1731", headers: { origin: "http://127.0.0.1:1731" }, changeOrigin: true };

export default defineConfig({
  plugins: [react(), forTheServer],
  define: { MANUAL_TITLES: JSON.stringify(Object.fromEntries(titles)) },
  // The Markdown parser's build for browsers decodes entities with innerHTML, which the security policy forbids.
  resolve: { conditions: ["worker", ...defaultClientConditions] },
  build: {
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  logLevel: "warn",
  server: { proxy: { "/api": witmoot, "/events": witmoot, "^/docs/.*\\.": witmoot } },
});
