// The served database, and the files that were added beside it.

import { call } from "./api.js";

export let sources = [];

export async function refreshSources() {
  sources = await call("GET", "/sources");
}

export const sourceOf = (id) => sources.find((source) => source.id === id);
