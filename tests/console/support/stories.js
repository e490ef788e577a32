import { readFileSync } from "node:fs";

/** Runs scripts of the demo, such as `30-board`. */
export async function tell(site, ...names) {
  for (const name of names) {
    const script = readFileSync(new URL(`../../../examples/demo/${name}.js`, import.meta.url), "utf8");
    await site.exec(script, "--as", "demo", "--role", "operator");
  }
}
