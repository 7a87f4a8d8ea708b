// Hands a file to the browser.

import { fetchFile } from "./api.js";
import { el } from "./dom.js";
import { opensMenu } from "./menu.js";
import { toast } from "./notices.js";

const KEPT_MILLISECONDS = 60_000;
const FORMATS = { csv: "CSV", xlsx: "Excel workbook", json: "JSON", parquet: "Parquet" };
// Without it, Excel reads a CSV file in the system's own encoding.
const BYTE_ORDER_MARK = "\ufeff";

export function download(blob, title, extension) {
  const name = title
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 60)
    .replace(/^-|-$/g, "");
  const href = URL.createObjectURL(blob);
  el("a", { href, download: `${name.toLowerCase() || "result"}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}

/** The attributes of a button that offers every row of `route`, in each format. */
export function opensExports(route, title, parameters = {}) {
  const exportAs = ([format, label]) => ({
    label,
    async run() {
      toast("Exporting…");
      const file = await fetchFile(`${route}?${new URLSearchParams({ ...parameters, format })}`);
      const parts = format === "csv" ? [BYTE_ORDER_MARK, file] : [file];
      download(new Blob(parts, { type: file.type }), title, format);
      toast(`Exported as ${label}.`);
    },
  });
  return opensMenu("Every row, as", Object.entries(FORMATS).map(exportAs));
}
