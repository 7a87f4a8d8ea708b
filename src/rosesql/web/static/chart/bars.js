// Bars lie on their side, so that long labels stay level and readable on a phone.

import { cellText } from "../cells.js";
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

const MOST_BARS = 60;
const GAP = 8;

export function drawBars(plot, { width, top, mark }) {
  let count = 0;
  const slots = plot.slots.filter(({ points }) => (count += points.flat().length) <= MOST_BARS);
  const pitch = plot.series.length > 1 || slots.length > 12 ? 18 : 24;
  const valueText = ({ size, cell }) => (size === null ? cellText(cell) : brief(size));
  const widest = (texts) => Math.max(0, ...texts.map(widthOf));
  const labelRoom = Math.min(widest(slots.map((slot) => slot.label)), width * 0.34);
  const valueRoom = widest(slots.flatMap(({ points }) => points.map(valueText)));
  const [left, right] = [labelRoom + 12, width - Math.min(valueRoom + GAP, width * 0.3)];
  const ticks = ticksFor(slots, Math.max(2, Math.floor((right - left) / 90)));
  const x = scale(ticks[0], ticks.at(-1), left, right);

  function bar(point, y) {
    const [start, end] = [x(0), x(point.size ?? 0)].sort((a, b) => a - b);
    const length = point.size ? Math.max(end - start, 1) : 0;
    return mark(
      point,
      svg("rect", { class: "reach", x: left, y, width: width - left - 1, height: pitch, rx: 4 }),
      svg("rect", {
        class: `bar series-${point.series}`,
        x: start,
        y: y + 2,
        width: length,
        height: pitch - 4,
        rx: 3,
      }),
      label(valueText(point), end + 6, y + pitch / 2, "start", point.size !== null && "strong"),
    );
  }

  let bottom = top;
  const groups = slots.map((slot) => {
    const points = slot.points.flat();
    const y = bottom + GAP / 2;
    bottom += points.length * pitch + GAP;
    const middle = y + (points.length * pitch) / 2;
    return [
      label(shortened(slot.label, labelRoom), labelRoom, middle, "end", "strong"),
      points.map((point, index) => bar(point, y + index * pitch)),
    ];
  });
  const axis = ticks.map((tick) => [
    gridLine(tick, x(tick), top, x(tick), bottom),
    label(brief(tick, "compact"), x(tick), bottom + 14, "middle"),
  ]);
  const isCut = slots.length < plot.slots.length;
  const omitted = isCut && `Only the first ${slots.length} of ${plot.slots.length} groups.`;
  return { shapes: [axis, groups], bottom: bottom + LINE_HEIGHT + 2, omitted };
}
