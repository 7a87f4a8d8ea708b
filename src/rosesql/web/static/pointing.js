// What a cell, a bar or a figure offers when it is clicked.

import { cellLabel } from "./cells.js";
import { openMenu } from "./menu.js";
import { showRowsBehind } from "./rows-behind.js";

export function pointingAt(turn, turnRoute, act) {
  const canPoint = (column) => turn.pointable.includes(column);
  return {
    offers: (column) => canPoint(column) || turn.has_rows_behind,
    /** A bar's `figure` may be in another column than the one that narrows the answer. */
    open(anchor, row, column, click, title = cellLabel(turn.rows[row][column]), figure = column) {
      const point = (keep, said) => () => act({ type: "point", row, column, keep }, said);
      const behind = () => showRowsBehind(turnRoute, { row, column: figure }, title);
      const items = [
        canPoint(column) && { label: "Only this", icon: "only", run: point(true, "Only this") },
        canPoint(column) && { label: "Not this", icon: "minus", run: point(false, "Not this") },
        turn.has_rows_behind && { label: "Rows behind this", icon: "rows", run: behind },
      ];
      openMenu(anchor, title, items, click);
    },
  };
}
