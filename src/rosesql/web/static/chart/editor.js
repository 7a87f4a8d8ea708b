// Chooses the kind of a chart and its columns.

import { holdsNumbers } from "../cells.js";
import { checkbox, field, select } from "../controls.js";
import { formDialog } from "../dialogs.js";
import { el } from "../dom.js";

const KINDS = [
  ["bar", "Bars"],
  ["line", "Line"],
  ["figure", "Figure"],
  ["grid", "Grid"],
  ["waterfall", "Waterfall"],
];

export function editChart(turn, save) {
  const { chart } = turn.vega_lite.usermeta;
  const columns = [...turn.columns.entries()];
  const kind = select(KINDS, chart.kind);
  const [x, series] = [chart.x, chart.series].map((column) =>
    select([["", "None"], ...columns], column),
  );
  const numbers = [...turn.columns.keys()].filter((column) => holdsNumbers(turn.rows, column));
  const measures = numbers.map((column) =>
    checkbox(turn.columns[column], { value: column, checked: chart.y.includes(column) }),
  );
  const values = el("fieldset", {}, el("legend", {}, "Values"), measures);
  const chosen = ({ value }) => (value === "" ? null : Number(value));

  function submit() {
    const y = [...values.querySelectorAll(":checked")].map(chosen);
    if (!y.length) throw new Error("Tick at least one column of values.");
    if (kind.value !== "figure" && !x.value) throw new Error("Choose a column for the labels.");
    return save({ kind: kind.value, x: chosen(x), y, series: chosen(series) });
  }

  const content = [
    field("Kind", kind),
    field("Labels", x),
    values,
    field("A series for each", series),
  ];
  formDialog({ title: "Change the chart", content, verb: "Apply", submit });
}
