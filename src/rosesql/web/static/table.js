// Rows as a table that sorts and pages.

import * as cells from "./cells.js";
import { button, icon, iconButton } from "./controls.js";
import { el, pressable, put, redraw, rove, tableOf } from "./dom.js";
import { opensMenu } from "./menu.js";

const PAGE_ROWS = 12;
const NEXT_ORDER = { none: "ascending", ascending: "descending", descending: "none" };

/**
 * `pointing.open` gets a row's index in the reply, whatever the order on the screen.
 * `sortAll` has the database sort a result that was cut, since its first rows are not enough.
 */
export function tableView(reply, { pointing, sortAll }) {
  const { columns, rows } = reply;
  const styles = columns.map((name, column) => cells.numberStyle(name, rows, column));
  const live = columns.map((_, column) => pointing?.offers(column) ?? false);
  const scroller = el("div", { class: "table-scroll" });
  const foot = el("div", { class: "table-foot" });
  const range = el("span", { role: "status" });
  const pager = el("div", { class: "pager" });
  let sorting = { column: null, order: "none" };
  let indexes = [...rows.keys()];
  let first = 0;

  function sortBy(column) {
    const order = NEXT_ORDER[column === sorting.column ? sorting.order : "none"];
    const compare = styles[column] ? cells.compareNumbers : cells.compareText;
    const sign = order === "ascending" ? 1 : -1;
    const nullsLast = (a, b) =>
      a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
    sorting = { column, order };
    indexes = [...rows.keys()];
    if (order !== "none") indexes.sort((a, b) => nullsLast(rows[a][column], rows[b][column]));
    showPage(0);
  }

  function heading(name, column) {
    const order = column === sorting.column && sorting.order !== "none" && sorting.order;
    const choice = (label, descending) => ({ label, run: () => sortAll(column, descending) });
    const choices = [choice("Lowest first", false), choice("Highest first", true)];
    const menu = reply.truncated && sortAll && opensMenu(`Sort all rows by ${name}`, choices);
    const attributes = { "data-key": `sort ${column}`, title: name, ...menu };
    return el(
      "th",
      { scope: "col", class: styles[column] && "number", "aria-sort": order },
      reply.truncated && !sortAll
        ? name
        : button([el("span", {}, name), icon("send")], () => sortBy(column), attributes),
    );
  }

  function cell(row, column) {
    const press = (anchor, click) => pointing.open(anchor, row, column, click);
    return el(
      "td",
      { class: styles[column] && "number", ...(live[column] && pressable(press)) },
      cells.cellContent(rows[row][column], styles[column]),
    );
  }

  function pageButton(direction, label, to) {
    const exists = to >= 0 && to < rows.length;
    const attributes = { "aria-disabled": String(!exists), "data-key": label };
    return iconButton(direction, label, () => exists && showPage(to), attributes);
  }

  function showPage(from) {
    first = from;
    const page = indexes.slice(first, first + PAGE_ROWS);
    const cellsOf = (row) => columns.map((_, column) => cell(row, column));
    const lines = page.map((row) => el("tr", {}, cellsOf(row)));
    const table = tableOf(columns.map(heading), lines);
    const width = live.filter(Boolean).length;
    rove(table, "td[aria-haspopup]", {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -width,
      ArrowDown: width,
    });
    redraw(scroller, table);

    const total = cells.counted(rows.length, "row");
    const isPaged = rows.length > PAGE_ROWS;
    range.textContent = isPaged ? `${first + 1}–${first + page.length} of ${total}` : total;
    redraw(
      pager,
      isPaged && pageButton("left", "Previous page", first - PAGE_ROWS),
      isPaged && pageButton("right", "Next page", first + PAGE_ROWS),
    );
  }

  showPage(0);
  const cut = `Only the first ${cells.counted(rows.length, "row")} of a longer result.`;
  put(foot, range, reply.truncated && el("strong", {}, cut), pager);
  return el(
    "div",
    {},
    scroller,
    rows.length ? foot : el("p", { class: "empty" }, "No rows match."),
  );
}
