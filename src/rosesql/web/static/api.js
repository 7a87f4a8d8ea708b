// The HTTP API. Every failure is an ApiError whose message can be shown.

import { parseExactly } from "./cells.js";
import { askForToken, storedToken } from "./token.js";

export const UNREACHABLE = 0;
const GONE = "Check that “rosesql serve” is still running, then try again.";
const HEADINGS = {
  [UNREACHABLE]: "The server cannot be reached",
  401: "A token is needed",
  404: "Not found",
  413: "That is too large",
  429: "The server is busy",
};

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
    this.heading = HEADINGS[status] ?? "That did not work";
  }
}

/** A template tag for paths, which escapes each value. */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function unreachable() {
  throw new ApiError(UNREACHABLE, GONE);
}

async function send(method, route, body, accept = "application/json") {
  const token = storedToken();
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { Accept: accept };
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = isJson ? "application/json" : "application/octet-stream";
  const request = {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : body,
    cache: "no-store",
  };
  const response = await fetch(`api/v1${route}`, request).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401 && (await askForToken(token)))
    return send(method, route, body, accept);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    error ?? `The server answered ${response.status}. Try again.`,
  );
}

export async function call(method, route, body) {
  const text = await (await send(method, route, body)).text().catch(unreachable);
  return text ? parseExactly(text) : null;
}

export async function fetchFile(route) {
  return (await send("GET", route, undefined, "*/*")).blob().catch(unreachable);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const blocks = (unread + value).split(/\r?\n\r?\n/);
    unread = blocks.pop();
    for (const block of blocks) {
      const lines = block.split(/\r?\n/);
      const part = (name) =>
        lines.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length));
      const [name] = part("event:");
      if (name) yield [name.trim(), parseExactly(part("data:").join("\n").trim() || "null")];
    }
  }
}

/** Resolves to the turn, or to null if it was stopped. */
export async function streamTurn(id, action, onProgress) {
  const response = await send(
    "POST",
    path`/conversations/${id}/turns`,
    action,
    "text/event-stream",
  );
  for await (const [name, data] of events(response)) {
    if (name === "progress") onProgress(data.message);
    if (name === "turn") return data;
    if (name === "stopped") return null;
    if (name === "error") throw new ApiError(data.status ?? 400, data.error);
  }
  return unreachable();
}
