// Requests to the server that served the page, with the viewer's token and in the page's project.

import { words } from "../language";
import { recall } from "../preferences";

const t = words(
  { unreachable: "The server cannot be reached. Is `witmoot serve` still running?" },
  { unreachable: "无法连接服务器。`witmoot serve` 还在运行吗？" },
);

const project = new URLSearchParams(location.search).get("project");

export class ApiError extends Error {
  constructor(
    message: string,
    /** A stable word, such as `not-found`. */
    readonly code: string,
    /** 0 if there was no answer. */
    readonly status: number,
  ) {
    super(message);
  }

  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 502;
  }
}

/** Keeps a link or a request in the project that the page was opened for. */
export function inProject(path: string): string {
  if (project === null) return path;
  const url = new URL(path, location.href);
  url.searchParams.set("project", project);
  return url.pathname + url.search + url.hash;
}

/** A path whose values cannot add parts to it: path`/hub/${id}`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map((value) => encodeURIComponent(String(value).toWellFormed())));
}

export async function send(address: string, init: RequestInit = {}): Promise<Response> {
  const [headers, token] = [new Headers(init.headers), recall("token")];
  const speaksForViewer = init.credentials !== "omit" && !headers.has("authorization");
  if (token && speaksForViewer) headers.set("authorization", `Bearer ${token}`);
  // Chromium makes requests for one address take turns at its cache, and a stream's turn never ends.
  const response = await fetch(inProject(address), { ...init, headers, cache: "no-store" }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError(t.unreachable, "unreachable", 0);
  });
  if (!response.ok) throw await refusal(response);
  return response;
}

async function refusal(response: Response): Promise<ApiError> {
  const text = await response.text();
  const isJson = response.headers.get("content-type") === "application/json";
  const body: { error?: string; error_description?: string } = isJson ? JSON.parse(text) : {};
  // A person knows what they did, and needs neither the operation's name nor the code.
  const cause = body.error_description?.replace(/^\S+ failed \([\w-]+\): /, "") ?? (text || response.statusText);
  return new ApiError(cause, body.error ?? "failed", response.status);
}

export async function get<T>(address: string, signal?: AbortSignal): Promise<T> {
  return (await send(address, { signal })).json();
}

export async function post<T>(address: string, body: unknown = {}, signal?: AbortSignal): Promise<T> {
  const headers = { "content-type": "application/json" };
  return (await send(address, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}
