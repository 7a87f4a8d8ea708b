// The fields for what a file's contents may leave open.

import { field, select } from "../controls.js";
import { el } from "../dom.js";

const DETECT = ["", "Work it out"];
const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  "utf-16-le": "Unicode (UTF-16)",
  cp1252: "Western European (Windows)",
  mac_roman: "Western European (Mac)",
  cp850: "Western European (DOS)",
  cp1250: "Central European (Windows)",
  iso8859_2: "Central European (ISO)",
  cp1257: "Baltic (Windows)",
  cp1251: "Cyrillic (Windows)",
  koi8_r: "Cyrillic (KOI8)",
  cp1253: "Greek (Windows)",
  cp1254: "Turkish (Windows)",
  cp1255: "Hebrew (Windows)",
  cp1256: "Arabic (Windows)",
  cp874: "Thai (Windows)",
  cp1258: "Vietnamese (Windows)",
  cp932: "Japanese (Shift JIS)",
  gb18030: "Simplified Chinese (GB)",
  cp950: "Traditional Chinese (Big5)",
  cp949: "Korean (Windows)",
};
const SHEETS = ["delimited", "workbook"];
/** By the option's name: its label, the formats that have it, and its values in words. */
const OPTIONS = {
  date_order: [
    "Date order",
    [...SHEETS, "json"],
    { dmy: "Day first (31/01/2025)", mdy: "Month first (01/31/2025)" },
  ],
  decimal: [
    "Decimal mark",
    [...SHEETS, "json"],
    { point: "Point (1,234.5)", comma: "Comma (1.234,5)" },
  ],
  encoding: ["Encoding", ["delimited", "json"], ENCODINGS],
  separator: [
    "Separator",
    ["delimited"],
    { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar (|)", ":": "Colon", " ": "Space" },
  ],
  total_rows: ["Rows of sums", SHEETS, { drop: "Leave them out", keep: "Keep them as records" }],
  blank_labels: [
    "Blank labels",
    SHEETS,
    { fill: "Repeat the name above", keep: "Leave them blank" },
  ],
  include_hidden: [
    "Hidden sheets and columns",
    ["workbook"],
    { "": "Leave them out", true: "Read them" },
  ],
};

export function formatOf(name) {
  if (/\.(csv|tsv|tab|txt)$/i.test(name)) return "delimited";
  if (/\.(parquet|pq)$/i.test(name)) return "parquet";
  return /\.(nd)?jsonl?$/i.test(name) ? "json" : "workbook";
}

function optionField(draft, name) {
  const [label, , values] = OPTIONS[name];
  const chosen = String(draft.reading[name] || "");
  // The API takes values that are not offered here.
  const choices = new Map([DETECT, [chosen, chosen || DETECT[1]], ...Object.entries(values)]);
  const onchange = ({ target: { value } }) =>
    draft.setOption(name, name === "include_hidden" ? Boolean(value) : value || null);
  return field(label, select([...choices], chosen, { onchange, "data-key": name }));
}

/** Those that the server has asked for, and then the others that the file's format has. */
export function optionFields(draft) {
  const names = Object.keys(OPTIONS).filter((name) =>
    OPTIONS[name][1].includes(formatOf(draft.name)),
  );
  return [true, false].map((isAsked) => {
    const own = names.filter((name) => draft.asked.has(name) === isAsked);
    const fields = own.map((name) => optionField(draft, name));
    return fields.length > 0 && el("div", { class: "fields" }, fields);
  });
}
