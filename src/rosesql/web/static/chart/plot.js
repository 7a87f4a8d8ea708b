// Arranges rows for a chart: a slot for each value along the axis, and a point in it for each series.

import { cellLabel, compareNumbers, compareText, holdsNumbers, isNumber } from "../cells.js";

const MOST_SERIES = 10;

export function numberColumns({ columns, rows }) {
  return [...columns.keys()].filter((column) => holdsNumbers(rows, column));
}

export function canChart(turn) {
  const hasShape = turn.rows.length === 1 || turn.columns.length > 1;
  return hasShape && numberColumns(turn).length > 0;
}

/** The turn's own chart, or a first guess where the roles chose a table. */
export function chartOf(turn) {
  if (turn.chart && turn.chart.kind !== "table") return turn.chart;
  const y = numberColumns(turn).at(-1);
  const x = [...turn.columns.keys()].find((column) => column !== y) ?? null;
  return { kind: turn.rows.length === 1 ? "figure" : "bar", x, y: [y], series: null };
}

/** Rows are never added together: a value that repeats along the axis gets another slot. */
export function plotOf({ columns, rows }, { x, y, series }) {
  const names = new Map();
  const slotsByValue = new Map();
  const slots = [];
  rows.forEach((cells, row) => {
    const value = x === null ? row + 1 : cells[x];
    const identity = (cell) => `${cell === null} ${cellLabel(cell)}`;
    if (!slotsByValue.has(identity(value))) slotsByValue.set(identity(value), []);
    const candidates = slotsByValue.get(identity(value));
    for (const column of y) {
      const key = `${column} ${series === null || identity(cells[series])}`;
      const name = [
        series !== null && cellLabel(cells[series]),
        (series === null || y.length > 1) && columns[column],
      ];
      if (!names.has(key))
        names.set(key, { index: names.size, name: name.filter(Boolean).join(", ") });
      const { index } = names.get(key);
      if (index >= MOST_SERIES) continue;
      let slot = candidates.find(({ points }) => !points[index]);
      if (!slot) {
        slot = { value, label: cellLabel(value), points: [] };
        candidates.push(slot);
        slots.push(slot);
      }
      const cell = cells[column];
      const size = isNumber(cell) && Number.isFinite(Number(cell)) ? Number(cell) : null;
      slot.points[index] = { row, column, cell, size, series: index, slot };
    }
  });
  const all = [...names.values()].map(({ name }) => name);
  const omitted =
    all.length > MOST_SERIES ? [`Only the first ${MOST_SERIES} of ${all.length} series.`] : [];
  return { slots, series: all.slice(0, MOST_SERIES), omitted };
}

function positionOf(value) {
  if (isNumber(value)) return Number(value);
  if (!/^\d{4}(-\d\d){0,2}([T ]\d\d:.*)?$/.test(value)) return NaN;
  return Date.parse(value.replace(" ", "T"));
}

/** Times and numbers go in order and keep their distances. Other labels are evenly spaced. */
export function alongAxis(slots) {
  const byValue = slots.every(({ value }) => Number.isFinite(positionOf(value)));
  const ordered = [...slots];
  if (byValue) ordered.sort((a, b) => compareNumbers(positionOf(a.value), positionOf(b.value)));
  else if (slots.every(({ value }) => value === null || /^\d{4}/.test(value))) {
    ordered.sort((a, b) => compareText(a.value, b.value));
  }
  return ordered.map((slot, index) => ({ ...slot, at: byValue ? positionOf(slot.value) : index }));
}
