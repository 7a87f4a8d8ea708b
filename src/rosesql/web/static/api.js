// The HTTP API. Every failure is an ApiError whose message can be shown.

import { inPageWords, optionsNamed, reworded } from "./advice.js";
import { parseExactly } from "./cells.js";
import { askForToken, storedToken } from "./token.js";

export const UNREACHABLE = 0;
const GONE = "Check your connection and that the server is running, then try again.";
const LASTING_STATUSES = [400, 404, 413];
const HEADINGS = {
  [UNREACHABLE]: "The server cannot be reached",
  401: "A token is needed",
  404: "Not found",
  413: "That is too large",
  429: "The server is busy",
};

export class ApiError extends Error {
  constructor(status, message) {
    super(status === 401 ? "Ask whoever runs the server for one." : inPageWords(message));
    this.options = optionsNamed(message);
    this.status = status;
    this.mayPass = !LASTING_STATUSES.includes(status);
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

async function send(method, route, body, more = {}) {
  const token = storedToken();
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { Accept: "application/json", ...more.headers };
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = isJson ? "application/json" : "application/octet-stream";
  const request = {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : body,
    cache: "no-store",
    signal: more.signal,
  };
  const response = await fetch(`api/v1${route}`, request).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401 && (await askForToken(token))) return send(method, route, body, more);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    error ?? `The server answered ${response.status}. Try again.`,
  );
}

/** `signal` aborts the request. */
export async function call(method, route, body, signal) {
  const text = await (await send(method, route, body, { signal })).text().catch(unreachable);
  return text ? reworded(parseExactly(text)) : null;
}

export async function fetchFile(route) {
  const headers = { Accept: "*/*" };
  return (await send("GET", route, undefined, { headers })).blob().catch(unreachable);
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

/** Resolves to the turn, or to null if it was stopped. One `key` never makes two turns. */
export async function streamTurn(id, action, key, onProgress) {
  const headers = { Accept: "text/event-stream", "Idempotency-Key": key };
  const response = await send("POST", path`/conversations/${id}/turns`, action, { headers });
  for await (const [name, data] of events(response)) {
    if (name === "progress") onProgress(data.message);
    if (name === "turn") return reworded(data);
    if (name === "stopped") return null;
    if (name === "error") throw new ApiError(400, data.error);
  }
  return unreachable();
}
