// The console's speed targets, in real Chromium.
import assert from "node:assert/strict";
import { launchChromium } from "../console/support/browser.js";
import { bytesOfFirstView, longSession, onScreen } from "../console/support/observatory.js";
import { Home } from "../mcp/support/home.js";
import { HttpWire } from "../mcp/support/wire.js";
import { interleave, median } from "./measure.js";

const LONG = 10_000;
const SHORT = 100;
const FRAME_MS = 1000 / 60;
const now = () => performance.timeOrigin + performance.now();

/** Gives `measure` a way to start a server that has one session of some length, and ends them all afterwards. */
const withSessions = (measure) => async (subjects) => {
  const [browser, cleanUps] = [await launchChromium(), []];
  async function serve(count) {
    const home = new Home({ after: (cleanUp) => cleanUps.push(cleanUp) });
    home.env.WITMOOT_HOME = subjects.home();
    const server = await home.serve();
    const wire = new HttpWire(server);
    let id;
    for (let left = count; left > 0; left -= 500) id = await wire.evaluate(longSession(Math.min(left, 500), id));
    // A context of its own has an empty cache.
    const newTab = () => browser.newPage({ baseURL: server.url.origin, viewport: { width: 1360, height: 860 } });
    async function open(path = `/sessions/${id}`) {
      const page = await newTab();
      await page.goto(path, { waitUntil: "commit" });
      const shownAt = await onScreen(page, count);
      // The newest thought comes first, and the window around it after.
      const filledAt = await onScreen(page, count - 1);
      return { page, ms: Math.max(shownAt, filledAt) - (await page.evaluate(() => performance.timeOrigin)) };
    }
    return { id, wire, open };
  }
  try {
    return await measure(serve);
  } finally {
    await browser.close();
    for (const cleanUp of cleanUps) await cleanUp();
  }
};

/** Runs in the page: turns the wheel in every frame, and gives the time between frames. */
async function pan({ frames, pixels }) {
  const [pane, gaps] = [document.querySelector(".react-flow__pane"), []];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < frames;) {
    pane.dispatchEvent(new WheelEvent("wheel", { deltaY: -pixels, bubbles: true, cancelable: true, view: window }));
    const time = await new Promise(requestAnimationFrame);
    gaps.push(time - last);
    last = time;
  }
  return { gaps, reached: Number(document.querySelector(".sessions-card").dataset.position) };
}

export const consoleRows = [
  {
    name: "console-open",
    work: "Opening a session of 10,000 thoughts in a new tab",
    against: "one of 100",
    unit: "ms",
    target: 3,
    measure: withSessions(async (serve) => {
      const sampler =
        ({ open }) =>
        async () => {
          const { page, ms } = await open();
          return page.close().then(() => ms);
        };
      const samplers = { ours: sampler(await serve(LONG)), baseline: sampler(await serve(SHORT)) };
      return interleave(samplers, { warmUp: 2, rounds: 9, perRound: 1 });
    }),
  },
  {
    name: "console-pan",
    work: "The 95th percentile of frames, panning 10,000 thoughts at 30 px a frame",
    against: "a frame at 60 Hz",
    unit: "ms",
    target: 1.5,
    measure: withSessions(async (serve) => {
      const { page } = await (await serve(LONG)).open();
      const { gaps, reached } = await page.evaluate(pan, { frames: 600, pixels: 30 });
      assert.ok(reached < LONG - 150, `the pan reached only thought ${reached}`);
      return { ours: gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length * 0.95)], baseline: FRAME_MS };
    }),
  },
  {
    name: "console-live",
    work: "From a thought's reply to its card on screen, in a session of 10,000",
    against: "the limit",
    unit: "ms",
    target: 1,
    measure: withSessions(async (serve) => {
      const { id, wire, open } = await serve(LONG);
      const [{ page }, delays] = [await open(), []];
      for (let position = LONG + 1; position <= LONG + 40; position++) {
        const shown = onScreen(page, position);
        // The last glide ends, and thoughts fall at every phase of the server's look for entries.
        await page.waitForTimeout(250 + (position % 20));
        await wire.evaluate(`await tb.thought.forward({ sessionId: "${id}", content: "One more" })`);
        const repliedAt = now();
        delays.push((await shown) - repliedAt);
      }
      return { ours: median(delays), baseline: 100 };
    }),
  },
  {
    name: "console-bytes",
    work: "The first view, as sent: code, font and a session of 10,000 thoughts",
    against: "the limit",
    unit: "kB",
    target: 1,
    measure: withSessions(async (serve) => {
      const { page } = await (await serve(LONG)).open("/");
      return { ours: (await bytesOfFirstView(page)) / 1000, baseline: 300 };
    }),
  },
];
