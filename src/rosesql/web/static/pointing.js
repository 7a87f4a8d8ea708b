// What a cell, a bar or a figure offers when it is clicked.

import { call } from "./api.js";
import { cellLabel } from "./cells.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { openMenu } from "./menu.js";
import { load } from "./notices.js";
import { plainReplyView } from "./table.js";

/** With no `row`, those behind the whole result. */
export function showRowsBehind(turnRoute, row, title = "this answer") {
  const content = el("div", { class: "stack" });
  const route = `${turnRoute}/rows${row === undefined ? "" : `?row=${row}`}`;
  openDialog(`Rows behind ${title.slice(0, 80)}`, content, { wide: true });
  load(content, async () => plainReplyView(await call("GET", route)));
}

export function pointingAt(turn, turnRoute, act) {
  const canPoint = (column) => turn.pointable.includes(column);
  return {
    offers: (column) => canPoint(column) || turn.has_rows_behind,
    open(anchor, row, column, click, title = cellLabel(turn.rows[row][column])) {
      const point = (keep, said) => () => act({ type: "point", row, column, keep }, said);
      const behind = () => showRowsBehind(turnRoute, row, title);
      const items = [
        canPoint(column) && { label: "Only this", icon: "only", run: point(true, "Only this") },
        canPoint(column) && { label: "Not this", icon: "minus", run: point(false, "Not this") },
        turn.has_rows_behind && { label: "Rows behind this", icon: "rows", run: behind },
      ];
      openMenu(anchor, title, items, click);
    },
  };
}
