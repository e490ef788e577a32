import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binary, root } from "../mcp/support/paths.js";
import { Console, test } from "./support/console.js";

test("the demo prints an address at which every view has something to show", async (t) => {
  const app = new Console(t);
  const args = [join(root, "examples/demo/main.mjs"), binary, "demo", "--serve"];
  const demo = app.home.spawn(args, {
    program: process.execPath,
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "pipe"],
  });
  app.home.atEnd(() => demo.kill() && demo.exited);
  let said = "";
  for await (const line of createInterface({ input: demo.stderr })) {
    said += `${line}\n`;
    if (line.startsWith("The console is at")) break;
  }
  const link = new URL(/The console is at (\S+)/.exec(said)?.[1] ?? assert.fail(said));
  app.server = { url: link, consoleLink: link };

  const page = await app.open("/", { locale: "zh-CN" });
  for (const view of readdirSync(join(root, "host/console/src/views"))) {
    await page.locator(`.sidebar nav a[href="/${view}"]`).click();
    await page.locator("main :is(.list > *, .card, .react-flow__node, tbody tr, [role=listitem])").first().waitFor();
    await page.getByRole("progressbar", { name: "正在加载" }).first().waitFor({ state: "detached" });
    assert.equal(await page.locator("main .page-body > :is(.empty, [role=alert])").count(), 0, view);
    await app.looksRight(`demo-${view}`);
  }
});
