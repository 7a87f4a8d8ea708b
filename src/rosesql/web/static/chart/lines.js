// A line for each series. A NULL or an absent row breaks the line, and is never drawn as zero.

import { svg } from "../dom.js";
import {
  LINE_HEIGHT,
  brief,
  gridLine,
  label,
  scale,
  shortened,
  ticksFor,
  widthOf,
} from "./axes.js";
import { alongAxis } from "./plot.js";

const HEIGHT = 190;
const MOST_DOTS = 60;

export function drawLines(plot, { width, top, mark }) {
  const slots = alongAxis(plot.slots);
  const ticks = ticksFor(slots, 5);
  const tickText = (tick) => brief(tick, "compact");
  const left = Math.max(...ticks.map((tick) => widthOf(tickText(tick)))) + 10;
  const bottom = top + HEIGHT;
  const x = scale(slots[0].at, slots.at(-1).at, left + 24, width - 26);
  const y = scale(ticks[0], ticks.at(-1), bottom, top + 6);

  const axis = ticks.map((tick) => [
    gridLine(tick, left, y(tick), width, y(tick)),
    label(tickText(tick), left - 8, y(tick), "end"),
  ]);

  let takenUpTo = -Infinity;
  const slotLabels = slots.map((slot) => {
    if (x(slot.at) < takenUpTo) return null;
    const text = shortened(slot.label, 140);
    const half = widthOf(text) / 2;
    const middle = Math.max(half, Math.min(x(slot.at), width - half));
    if (middle - half < takenUpTo) return null;
    takenUpTo = middle + half + 14;
    return label(text, middle, bottom + 16, "middle");
  });

  function line(series) {
    const sizeAt = (index) => slots[index]?.points[series]?.size ?? null;
    const steps = [];
    const dots = slots.map((slot, index) => {
      if (sizeAt(index) === null) return null;
      const [cx, cy] = [x(slot.at), y(sizeAt(index))];
      steps.push(`${sizeAt(index - 1) === null ? "M" : "L"}${cx.toFixed(1)} ${cy.toFixed(1)}`);
      const isAlone = sizeAt(index - 1) === null && sizeAt(index + 1) === null;
      const r = slots.length <= MOST_DOTS || isAlone ? 3.5 : 0;
      return mark(
        slot.points[series],
        svg("circle", { class: "reach", cx, cy, r: 11 }),
        svg("circle", { class: `series-${series}`, cx, cy, r }),
      );
    });
    return [svg("path", { class: `line series-${series}`, d: steps.join("") }), dots];
  }

  const lines = plot.series.map((_, series) => line(series));
  return { shapes: [axis, slotLabels, lines], bottom: bottom + LINE_HEIGHT + 4 };
}
