import { eventually } from "./home.js";

/**
 * Sends a script that records a thought and then does `code`, and returns once that thought is on the ledger, which
 * proves that the run is under way.
 */
export async function startRun(home, wire, code, options) {
  const entries = (await home.timeline()).length;
  const message = wire.scriptMessage(`await tb.thought.forward({ content: "Under way" });\n${code}`);
  const run = { id: message.id, ended: false };
  run.response = wire.send(message, options).finally(() => (run.ended = true));
  // Some tests break the connection on purpose, and the others await this.
  run.response.catch(() => {});
  await eventually("the run is under way", async () => (await home.timeline()).length > entries);
  return run;
}
