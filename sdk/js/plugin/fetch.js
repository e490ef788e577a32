// `fetch`. It follows redirects itself, so that the host checks every hop.

import native from "../native.js";
import { refuseWhileBuilding } from "./errors.js";
import { bodyOf, Request, Response } from "./messages.js";
import { exchange } from "./transport.js";

/** @import { UrlParts } from "../native.js" */
/** @import { URL } from "../url.js" */
/** @import { RequestInit } from "./messages.js" */

// Set by the Fetch standard.
const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type"];
const CREDENTIAL_HEADERS = ["authorization", "cookie"];
// The host frames the message, and refuses a request that tries to.
const FRAMING_HEADERS = ["connection", "content-length", "host", "keep-alive", "transfer-encoding", "upgrade"];

/**
 * @param {string | URL | Request} input
 * @param {RequestInit} [init]
 */
export async function fetch(input, init) {
  refuseWhileBuilding("`fetch`");
  // Made now, while the stack shows the caller.
  const failure = new TypeError("");
  const request = new Request(input, init);
  const { headers, redirect, signal } = request;
  let [method, body] = [request.method, bodyOf(request)];
  let url = /** @type {UrlParts} */ (native.parseUrl(request.url, undefined));
  /** Only the origin is named, as a path or a query may hold a secret. */
  const failed = (/** @type {string} */ code, /** @type {string} */ reason) =>
    Object.assign(failure, { code, message: `the request to ${url.protocol}//${url.host} failed: ${reason}` });

  if (!headers.has("accept")) headers.set("accept", "*/*");
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!["http:", "https:"].includes(url.protocol)) throw failed("invalid-argument", "it is not http or https");
    if (url.username || url.password) throw failed("invalid-argument", "send credentials in a header, not in the URL");
    for (const name of FRAMING_HEADERS) headers.delete(name);
    if (body || ["POST", "PUT", "PATCH"].includes(method)) headers.set("content-length", String(body?.length ?? 0));

    const [href] = url.href.split("#");
    const ending = await exchange({ method, url: href, headers: [...headers], body: body ?? new Uint8Array() }, signal);
    if (ending.code !== undefined) throw failed(ending.code, ending.reason);
    const response = Object.assign(new Response(ending.body, ending), { url: href, redirected: redirects > 0 });
    const location = REDIRECTS.includes(response.status) ? response.headers.get("location") : null;
    if (location === null || redirect === "manual") return response;
    if (redirect === "error") throw failed("unavailable", "it was redirected");

    const next = native.parseUrl(location, href);
    if (!next) throw failed("unavailable", "it was redirected to something that is no URL");
    if (next.origin !== url.origin) for (const name of CREDENTIAL_HEADERS) headers.delete(name);
    if (response.status === 303 ? method !== "HEAD" : response.status < 303 && method === "POST") {
      [method, body] = ["GET", null];
      for (const name of BODY_HEADERS) headers.delete(name);
    }
    url = next;
  }
  throw failed("unavailable", `it was redirected more than ${MAX_REDIRECTS} times`);
}
