// The rows behind a figure, in a dialog.

import { call } from "./api.js";
import { button } from "./controls.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { opensExports } from "./download.js";
import { load } from "./notices.js";
import { nativeTitle } from "./sql.js";
import { tableView } from "./table.js";

/** `figure` is `{row, column}`, or nothing for the whole result. */
export function showRowsBehind(turnRoute, figure = {}, of = "this answer") {
  const title = `Rows behind ${of.slice(0, 80)}`;
  const content = el("div", { class: "stack" });
  const folded = (name, code) => el("details", {}, el("summary", {}, name), el("pre", {}, code));

  async function view(parameters) {
    const reply = await call("GET", `${turnRoute}/rows?${new URLSearchParams(parameters)}`);
    if (reply.kind !== "answer") throw new Error(reply.message);
    const sortAll = (sort, descending) => load(content, () => view({ ...figure, sort, descending }));
    const exports = opensExports(`${turnRoute}/rows/export`, title, parameters);
    return [
      el("p", { class: "reading" }, reply.message),
      el("div", { class: "card" }, tableView(reply, { sortAll })),
      button("Export", null, { icon: "download", ...exports }),
      folded("SQL", reply.sql),
      nativeTitle(reply) && folded(nativeTitle(reply), reply.query),
    ];
  }

  openDialog(title, content, { wide: true });
  load(content, () => view(figure));
}
