import { createInterface } from "node:readline";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HttpWire } from "./wire.js";

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** Creates a token, and gives its secret. */
export async function createToken(home, name, ...args) {
  return (await home.run("token", "create", name, ...args)).trim().split("\n").at(-1);
}

/** A client that bears the token. It has not said anything yet. */
export function wireWith(server, token, { headers, ...options } = {}) {
  return new HttpWire(server, { ...options, headers: { ...bearer(token), ...headers } });
}

/** The answer to the least request that there is, with the refusal's `reason` if it is one. */
export async function knock(wire, options) {
  const response = await wire.post(wire.message("tools/list"), options);
  const isJson = response.headers["content-type"] === "application/json";
  return { ...response, reason: isJson ? JSON.parse(response.body).error_description : response.body };
}

export function configure(home, toml) {
  mkdirSync(home.env.WITMOOT_HOME, { recursive: true });
  writeFileSync(join(home.env.WITMOOT_HOME, "config.toml"), toml);
}

/** Starts `witmoot board serve`, and gives the child with its `url`. */
export async function serveBoard(home, args = []) {
  const server = home.spawn(["board", "serve", "--port", "0", ...args], { stdio: ["ignore", "inherit", "pipe"] });
  const [greeting] = await once(createInterface({ input: server.stderr }), "line");
  return Object.assign(server, { url: new URL(/http:\S+/.exec(greeting)[0]) });
}

/** The code of the error that a script's expression throws, or "allowed". */
export const outcomeOf = (wire, expression) =>
  wire.evaluate(`try { await ${expression}; return "allowed"; } catch (error) { return error.code; }`);
