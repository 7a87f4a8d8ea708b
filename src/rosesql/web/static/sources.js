// The served database, and the data sets that were uploaded beside it.

import { call } from "./api.js";
import { counted } from "./cells.js";

/** Each has a `label`, which tells apart two uploads of the same name. */
export let sources = [];

export function when(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** The date and the size of some files: those of the newest, and of all together. */
export function factsOf(files) {
  const newest = Math.max(...files.map(({ modified, added }) => new Date(modified ?? added)));
  const rows = files.reduce((sum, file) => sum + (file.rows ?? NaN), 0);
  return files.length ? [when(newest), ...(rows >= 0 ? [counted(rows, "row")] : [])] : [];
}

export async function refreshSources() {
  sources = (await call("GET", "/sources")).map((source) => ({
    ...source,
    label: [source.name, ...factsOf(source.files)].join(" · "),
  }));
}

export const sourceOf = (id) => sources.find((source) => source.id === id);

/** What a conversation or its summary is about. */
export function dataOf({ source, deleted_source: deleted }) {
  return deleted ? `${deleted} (deleted)` : (sourceOf(source)?.label ?? "");
}
