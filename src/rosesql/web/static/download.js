// Hands a file to the browser.

import { el } from "./dom.js";

const KEPT_MILLISECONDS = 60_000;

export function download(blob, title, extension) {
  const name = title
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 60)
    .replace(/^-|-$/g, "");
  const href = URL.createObjectURL(blob);
  el("a", { href, download: `${name.toLowerCase() || "result"}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}
