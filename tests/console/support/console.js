import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, test as nodeTest } from "node:test";
import axe from "axe-core";
import { Home } from "../../mcp/support/home.js";
import { targetFolder } from "../../mcp/support/paths.js";
import { launchChromium } from "./browser.js";

/** Time limits here only turn a hang into a failure. */
const PATIENCE_MS = 60_000;

export const test = (name, body) => nodeTest(name, { timeout: 4 * PATIENCE_MS }, body);

/** Short enough for a title. Were any of it obeyed, the page would have a `marquee`, or ask for `/beacon`. */
export const MARKUP = "<marquee>m</marquee><img src=/beacon onerror=alert(1)> ![i](/beacon) [j](javascript:alert(1))";

let browser;
after(async () => (await browser)?.close());

/** A home, its server and a browser tab. The test fails if the page throws, breaks its policy or asks another server. */
export class Console {
  faults = [];

  constructor(t, limits) {
    this.home = new Home(t, limits);
    this.home.atEnd(() => this.context?.close());
    t.after(() => assert.deepEqual(this.faults, []));
  }

  /** Runs a script from the command line, and gives its result. */
  async exec(code, ...args) {
    const output = await this.home.run("exec", "--timeout", "2m", ...args, "-e", code).catch((error) => error.stdout);
    const reply = JSON.parse(output);
    assert.equal(reply.error, undefined);
    return reply.result;
  }

  /** Starts the server, if the test has not, and opens a path. Other options are those of a Playwright context. */
  async open(path, { signedIn = true, ...options } = {}) {
    this.server ??= await this.home.serve();
    await this.context?.close();
    const { origin } = this.server.url;
    browser ??= launchChromium();
    const viewport = { width: 1360, height: 860 };
    this.context = await (await browser).newContext({ baseURL: origin, locale: "en-GB", viewport, ...options });
    this.context.setDefaultTimeout(PATIENCE_MS);
    const page = (this.page = await this.context.newPage());
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on("dialog", (dialog) => this.faults.push(`a dialog: ${dialog.message()}`));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && this.faults.push(line.text()));
    page.on("request", (request) => {
      const url = new URL(request.url());
      if (url.origin !== origin || url.pathname === "/beacon") this.faults.push(`a request for ${url}`);
    });
    await page.goto(path + (signedIn ? (await this.server.consoleLink).hash : ""));
    return page;
  }

  /** Stops the server outright, does something, and starts another at its address. */
  async restart(meanwhile = async () => {}) {
    const { host } = this.server.url;
    this.server.kill("SIGKILL");
    await this.server.exited;
    await meanwhile();
    this.server = await this.home.serve([], host);
  }

  /** Waits for MARKUP to be shown, as text. */
  async showsMarkupAsText(within = this.page) {
    await within.getByText("<marquee>m</marquee>").filter({ visible: true }).first().waitFor();
    assert.equal(await this.page.locator("marquee, [onerror], [src*=beacon], [href^=javascript]").count(), 0);
  }

  /**
   * Checks the page as it stands, in a wide and light window and a narrow and dark one: axe finds no fault, and nothing
   * spills over the side. It leaves pictures in the target folder's `screenshots`.
   */
  async looksRight(name) {
    const [{ page }, folder] = [this, join(targetFolder, "screenshots")];
    mkdirSync(folder, { recursive: true });
    await page.evaluate(axe.source);
    const windows = { "narrow-dark": [{ width: 400, height: 800 }, "dark"], wide: [page.viewportSize(), "light"] };
    for (const [kind, [size, colorScheme]] of Object.entries(windows)) {
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await page.screenshot({ path: join(folder, `${name}-${kind}.png`) });
      const { violations } = await page.evaluate(() =>
        window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false }),
      );
      const found = violations.map(({ help, nodes }) => `${help}: ${nodes[0].html}\n${nodes[0].failureSummary}`);
      assert.deepEqual(found, [], `${name}, ${kind}`);
      const spilt = await page.evaluate(() =>
        [...document.querySelectorAll("html, main, .page-body:not([data-fills]), .panel > .stack, dialog")]
          .filter((frame) => frame.scrollWidth > frame.clientWidth + 1)
          .map((frame) => frame.className || frame.tagName),
      );
      assert.deepEqual(spilt, [], `${name}, ${kind}: wider than the window`);
    }
  }
}
