// The result of a turn as a chart, a table and SQL, with what can be done with it.

import { call } from "./api.js";
import { chartPanel } from "./chart/panel.js";
import { button } from "./controls.js";
import { el, put, rove } from "./dom.js";
import { opensExports } from "./download.js";
import { toast, toasting } from "./notices.js";
import { pointingAt } from "./pointing.js";
import { saveReport } from "./reports.js";
import { showRowsBehind } from "./rows-behind.js";
import { nativePanel, nativeTitle, sqlDraft, sqlPanel } from "./sql.js";
import { tableView } from "./table.js";

export function resultView(conversation, turn, act) {
  const route = `${conversation.route}/turns/${turn.number}`;
  const pointing = pointingAt(turn, route, act);
  // Only an answer that the conversation stands on has chips, and can be changed.
  const sortAll =
    turn.chips.length > 0 &&
    ((column, descending) => act({ type: "sort", column, descending }, "Sorting"));
  const views = {
    ...(turn.vega_lite && { Chart: () => chartPanel(turn, route, pointing) }),
    Table: () => tableView(turn, { pointing, sortAll }),
    ...(turn.sql && { SQL: () => sqlPanel(turn.sql, act, route) }),
    ...(nativeTitle(turn) && { [nativeTitle(turn)]: () => nativePanel(turn.query) }),
  };
  const isCharted = views.Chart && turn.chart && turn.chart.kind !== "table";
  const [tabList, panel] = tabs(views, sqlDraft(route) ? "SQL" : isCharted ? "Chart" : "Table");
  const tools = turn.kind === "answer" && toolRow(conversation, turn, route);
  return el("div", { class: "card" }, el("div", { class: "card-head" }, tabList, tools), panel);
}

/** Each view is made when it is first shown, and then kept. */
function tabs(views, initial) {
  const made = {};
  const panel = el("div", { role: "tabpanel" });
  const tab = (name) => button(name, () => show(name), { role: "tab", onfocus: () => show(name) });
  const list = el("div", { role: "tablist", "aria-label": "View" }, Object.keys(views).map(tab));

  function show(name) {
    for (const each of list.children) {
      each.ariaSelected = String(each.textContent === name);
      each.tabIndex = each.textContent === name ? 0 : -1;
    }
    panel.ariaLabel = name;
    put(panel, (made[name] ??= views[name]()));
  }

  rove(list, "button", { ArrowLeft: -1, ArrowRight: 1 });
  show(initial);
  return [list, panel];
}

function toolRow(conversation, turn, route) {
  async function confirm() {
    const { saved, question } = await call("POST", `${route}/confirm`);
    if (!saved) return toast("There is no typed question here to remember the answer for.");
    turn.confirmed = true;
    markConfirmed();
    toast(`Saved as the answer to “${question}”.`);
  }

  function markConfirmed() {
    confirmation.lastChild.textContent = "Confirmed";
    confirmation.classList.add("confirmed");
  }

  const tool = (label, icon, onclick, more) =>
    button(el("span", {}, label), onclick, { icon, class: "quiet", title: label, ...more });
  const formats = opensExports(`${route}/export`, turn.said);
  const title = "This answer is right: remember it";
  const confirmation = tool("Confirm", "check", toasting(confirm), { title });
  if (turn.confirmed) markConfirmed();
  return el(
    "div",
    { class: "tools" },
    turn.has_rows_behind && tool("Rows behind", "rows", () => showRowsBehind(route)),
    tool("Export", "download", null, formats),
    tool("Save report", "bookmark", () => saveReport(conversation, turn)),
    confirmation,
  );
}
