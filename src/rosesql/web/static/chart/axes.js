// What bars and lines share: scales, labels that fit, and the legend.

import { svg } from "../dom.js";

export const LINE_HEIGHT = 22;
const FONT_SIZE = 12;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;

export const widthOf = (text) => ruler.measureText(text).width;

export function shortened(text, room) {
  const letters = [...text.slice(0, 200)];
  if (widthOf(letters.join("")) <= room) return letters.join("");
  while (letters.length && widthOf(`${letters.join("")}…`) > room) letters.pop();
  return `${letters.join("")}…`;
}

export function label(text, x, y, anchor = "start", className) {
  const attributes = { x, y, dy: "0.35em", "text-anchor": anchor, "font-size": FONT_SIZE };
  return svg("text", { ...attributes, class: className }, text);
}

export function gridLine(tick, x1, y1, x2, y2) {
  return svg("line", { class: tick === 0 ? "zero" : "grid", x1, y1, x2, y2 });
}

/** A size, short enough to stand beside a bar or on an axis. */
export function brief(size, notation = "standard") {
  const magnitude = Math.abs(size);
  const isExtreme = magnitude >= 1e15 || (magnitude > 0 && magnitude < 1e-4);
  const isRounded = isExtreme || magnitude < 1 || notation === "compact";
  const digits = isRounded ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return size.toLocaleString("en", { notation: isExtreme ? "scientific" : notation, ...digits });
}

/** Round values that span the points and zero, so that lengths can be compared. */
export function ticksFor(slots, wanted) {
  const sizes = slots.flatMap(({ points }) => points.map(({ size }) => size ?? 0));
  const low = sizes.reduce((a, b) => Math.min(a, b), 0);
  const high = sizes.reduce((a, b) => Math.max(a, b), 0) || (low ? 0 : 1);
  const rough = Math.max(high / wanted - low / wanted, sizes.every(Number.isInteger) ? 1 : 1e-300);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

export function scale(low, high, start, end) {
  return (value) => start + (end - start) * (high === low ? 0.5 : (value - low) / (high - low));
}

export function legend(series, width) {
  let [x, y] = [0, LINE_HEIGHT / 2];
  const entries = series.map((name, index) => {
    const text = shortened(name, width - 18);
    if (x && x + widthOf(text) + 16 > width) [x, y] = [0, y + LINE_HEIGHT];
    const swatch = { class: `series-${index}`, x, y: y - 5, width: 10, height: 10, rx: 3 };
    const entry = [svg("rect", swatch), label(text, x + 16, y)];
    x += widthOf(text) + 34;
    return entry;
  });
  return { shapes: svg("g", { class: "legend" }, entries), bottom: y + LINE_HEIGHT };
}
