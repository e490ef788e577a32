// The console's graph explorer, in real Chromium, on a large graph and a small one.
import { launchChromium } from "../console/support/browser.js";
import { Home } from "../mcp/support/home.js";
import { HttpWire } from "../mcp/support/wire.js";
import { interleave, timed } from "./measure.js";

const LARGE = 100_000;
const SMALL = 1000;
const PER_SCRIPT = 250;

/** Every part belongs to the first, which so has as many neighbours as the graph has entities. */
const parts = (from) => `
  const numbers = Array.from({ length: ${PER_SCRIPT} }, (_, n) => ${from} + n);
  const batch = (op, argsOf) => tb.batch(numbers.map((n) => ({ op, args: argsOf(n) })));
  await batch("knowledge.entity.create", (n) => ({ type: "Part", id: "p" + n, name: "part" + n, observations: ["In stock"] }));
  await batch("knowledge.relation.create", (n) => ({ source: "entity:Part:p" + n, target: "entity:Part:p0", type: "PART_OF" }));`;

async function explore(page) {
  const nodes = page.locator(".knowledge-node");
  await page.goto("/knowledge");
  await nodes.first().waitFor();
  await page.getByRole("searchbox").fill("part0");
  await page.getByRole("region", { name: "Best matches" }).getByRole("button", { name: "part0" }).click();
  await page.locator(".knowledge-node[aria-current=true]", { hasText: "+" }).waitFor();
  await page.getByRole("button", { name: "Add its neighbours" }).click();
  await nodes.nth(50).waitFor({ state: "attached" });
}

export const consoleGraphRows = [
  {
    name: "console-graph",
    work: "Opening the explorer, searching and expanding a hub, among 100,000 entities",
    against: "among 1,000",
    unit: "ms",
    target: 2,
    async measure(subjects) {
      const [browser, cleanUps] = [await launchChromium(), []];
      async function sampler(size) {
        const home = new Home({ after: (cleanUp) => cleanUps.push(cleanUp) });
        home.env.WITMOOT_HOME = subjects.home();
        const server = await home.serve();
        const wire = new HttpWire(server);
        for (let from = 0; from < size; from += PER_SCRIPT) await wire.evaluate(parts(from));
        const page = await browser.newPage({ baseURL: server.url.origin, locale: "en-GB" });
        return timed(() => explore(page));
      }
      try {
        const samplers = { ours: await sampler(LARGE), baseline: await sampler(SMALL) };
        return await interleave(samplers, { warmUp: 1, rounds: 7, perRound: 1 });
      } finally {
        await browser.close();
        for (const cleanUp of cleanUps) await cleanUp();
      }
    },
  },
];
