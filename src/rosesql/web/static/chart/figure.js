// The numbers of one row, written large.

import { cellLabel, isNumber, numberStyle, numberText } from "../cells.js";
import { svg } from "../dom.js";
import { label, shortened, widthOf } from "./axes.js";

const LARGEST = 44;
const HEIGHT = 84;

export function drawFigure(plot, { width, mark, isLabelled }) {
  const [slot] = plot.slots;
  const points = slot.points.flat();
  const across = Math.max(1, Math.min(points.length, Math.floor(width / 220)));
  const room = width / across - 12;

  const shapes = points.map((point, index) => {
    const name = plot.series[point.series];
    const { cell } = point;
    const text = isNumber(cell) ? numberText(cell, numberStyle(name, [cell])) : cellLabel(cell);
    const size = Math.max(12, Math.min(LARGEST, (10.5 * room) / widthOf(text)));
    const [x, y] = [(index % across) * (room + 12) + 6, Math.floor(index / across) * HEIGHT];
    return mark(
      point,
      svg("rect", {
        class: "reach",
        x: x - 5,
        y: y + 1,
        width: room + 10,
        height: HEIGHT - 4,
        rx: 8,
      }),
      label(shortened(isLabelled ? `${slot.label} · ${name}` : name, room), x, y + 14),
      svg(
        "text",
        { class: "figure strong", x, y: y + 66, "font-size": size },
        shortened(text, room),
      ),
    );
  });
  const omitted = plot.slots.length > 1 && `Only the first of ${plot.slots.length} groups.`;
  return { shapes, bottom: Math.ceil(points.length / across) * HEIGHT, omitted };
}
