// One file while a data set is edited: how it is to be read, and how it reads. It draws nothing.

import { call, path } from "../api.js";

/** Files are read one at a time, so that dropping many does not fill the server's queue. */
let queue = Promise.resolve();

export class FileDraft {
  reading = {};
  /** The corrections, by sheet. */
  sheets = {};
  /** The draft that this one replaces, or to whose tables its rows are added. */
  replaces = null;
  continues = null;
  shared_rows = null;
  /** The last reading that worked, `{tables, notes}`, and why the latest did not. */
  preview = null;
  error = null;
  /** The reading options that the server has had to ask for, or to guess. */
  asked = new Set();
  isReading = false;
  #request = new AbortController();
  #read = Promise.resolve();

  /** `stored` is a file of the source as the API lists it, or else `local` is one to send. */
  constructor({ stored, source, local }, onChange) {
    const own = local && { name: local.name, modified: new Date(local.lastModified).toISOString() };
    Object.assign(this, structuredClone(stored) ?? own, { source, local, onChange });
  }

  /** Whether no reading option could mend the error. */
  get isHopeless() {
    return Boolean(this.error) && !this.preview && !this.asked.size;
  }

  /** The next export is laid out like the last, but has other rows, and perhaps other letters. */
  readLike({ reading, sheets }) {
    this.reading = { ...reading, encoding: null };
    for (const [sheet, { header_row, types }] of Object.entries(sheets))
      this.sheets[sheet] = { header_row, types: { ...types } };
  }

  correctionsOf(sheet) {
    const own = Object.hasOwn(this.sheets, sheet) && this.sheets[sheet];
    return { header_row: null, types: {}, keep_rows: [], drop_rows: [], ...own };
  }

  /** `change` gives the corrections that differ, from those that hold now. */
  correct(sheet, change) {
    const now = this.correctionsOf(sheet);
    this.sheets = { ...this.sheets, [sheet]: { ...now, ...change(now) } };
    this.read();
  }

  setOption(name, value) {
    this.reading = { ...this.reading, [name]: value };
    this.read();
  }

  read() {
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    this.isReading = true;
    this.onChange(this);
    this.#read = queue = queue.then(() => this.#fetchPreview(signal));
  }

  async settled() {
    while (this.isReading && !this.#request.signal.aborted) await this.#read;
  }

  discard() {
    this.#request.abort();
    // What is not discarded now goes by itself later.
    if (this.file) call("DELETE", path`/files/${this.file}`).catch(() => {});
  }

  toJSON() {
    const { name, file, reading, sheets, modified } = this;
    return { name, file, reading, sheets, modified };
  }

  async #fetchPreview(signal) {
    try {
      if (this.local && !this.file) {
        const route = path`/files?name=${this.name}`;
        Object.assign(this, await call("POST", route, this.local, signal));
      }
      const request = { file: this, source: this.source };
      this.preview = await call("POST", "/files/preview", request, signal);
      this.rows = this.preview.tables.reduce((sum, table) => sum + table.rows, 0);
      this.error = null;
      this.preview.optionsNamed.forEach((option) => this.asked.add(option));
    } catch (error) {
      if (signal.aborted) return;
      this.error = error;
      error.options?.forEach((option) => this.asked.add(option));
    }
    this.isReading = signal.aborted;
    this.onChange(this);
  }
}

/** The data set that the drafts make, as the API takes it. */
export function filesOf(drafts) {
  const successor = (draft) => drafts.find((other) => other.replaces === draft) ?? draft;
  // A table keeps its place, and so its name among tables that are called alike.
  const kept = drafts.filter((draft) => !draft.replaces).map((draft) => [draft, successor(draft)]);
  const names = new Map(kept.filter(([, d]) => !d.local).map(([place, d]) => [place, d.name]));
  for (const [place, draft] of kept)
    if (draft.local) names.set(place, freeName(draft.name, [...names.values()]));
  return kept.map(([place, draft]) => ({
    ...draft.toJSON(),
    name: names.get(place),
    continues: names.get(place.continues),
    shared_rows: draft.shared_rows,
  }));
}

function freeName(wanted, taken) {
  const isTaken = (name) => taken.some((other) => other.toLowerCase() === name.toLowerCase());
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = wanted.replace(/(?=\.[^.]*$)/, ` (${copy})`);
  return name;
}
