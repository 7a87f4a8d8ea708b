// The chart of a turn, redrawn to fit its width.

import { call } from "../api.js";
import { cellLabel, isNumber, numberText } from "../cells.js";
import { button } from "../controls.js";
import { el, pressable, put, rove, svg } from "../dom.js";
import { download } from "../download.js";
import { opensMenu } from "../menu.js";
import { truncationNote } from "../table.js";
import { LINE_HEIGHT, label, legend } from "./axes.js";
import { drawBars } from "./bars.js";
import { editChart } from "./editor.js";
import { drawFigure } from "./figure.js";
import { asPng, asSvg } from "./image.js";
import { drawLines } from "./lines.js";
import { chartOf, plotOf } from "./plot.js";

const DRAW = { bar: drawBars, line: drawLines, figure: drawFigure };
const NAMES = { bar: "Bar chart", line: "Line chart", figure: "Figure" };
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const PADDING = 32;

export function chartPanel(turn, turnRoute, pointing) {
  const frame = el("div", { class: "chart" });
  const readout = el("span", { class: "readout", "aria-hidden": "true" });
  let width = 0;

  function draw() {
    put(
      frame,
      chartImage(turn, width, pointing, (text) => (readout.textContent = text)),
    );
  }

  function fit(available) {
    if (available <= 0 || Math.abs(available - width) < 1) return;
    width = Math.floor(available);
    draw();
  }

  async function save(chart) {
    await call("PUT", `${turnRoute}/chart`, chart);
    turn.chart = chart;
    draw();
  }

  const saveAs = (extension, convert) => ({
    label: `${extension.toUpperCase()} image`,
    run: async () => download(await convert(frame.firstChild), turn.said, extension),
  });
  const formats = opensMenu("Save the chart as", [saveAs("svg", asSvg), saveAs("png", asPng)]);

  // Drawn at once, so that the turn has its height before the thread scrolls to it.
  fit(document.querySelector("#turns").clientWidth - 2 * PADDING);
  // A frame later, because drawing changes the height of what is observed.
  new ResizeObserver(() => requestAnimationFrame(() => fit(frame.clientWidth - PADDING))).observe(
    frame,
  );
  const foot = el(
    "div",
    { class: "chart-foot" },
    readout,
    button("Change chart", () => editChart(turn, save), { class: "link" }),
    button("Save image", null, { class: "link", ...formats }),
  );
  return el("div", {}, frame, foot);
}

function chartImage(turn, width, pointing, readOut) {
  const chart = chartOf(turn);
  const plot = plotOf(turn, chart);
  const isLabelled = chart.x !== null;

  function mark({ row, column, cell, series, slot }, ...shapes) {
    const names = [
      isLabelled && slot.label,
      (!isLabelled || plot.series.length > 1) && plot.series[series],
    ];
    const name = names.filter(Boolean).join(", ");
    const text = `${name}: ${isNumber(cell) ? numberText(cell) : cellLabel(cell)}`;
    // A measure stands for its whole group, so it is tried before the label.
    const target = [column, chart.x].find((each) => turn.pointable.includes(each)) ?? column;
    const press = (anchor, click) => pointing.open(anchor, row, target, click, name);
    const [show, hide] = [() => readOut(text), () => readOut("")];
    const watched = { onpointerenter: show, onfocus: show, onpointerleave: hide, onblur: hide };
    const use = pointing.offers(target) ? { role: "button", ...pressable(press) } : { role: "img" };
    return svg("g", { class: "mark", "aria-label": text, ...use, ...watched }, shapes);
  }

  const key = chart.kind === "figure" ? { bottom: 0 } : legend(plot.series, width);
  const drawn = DRAW[chart.kind](plot, { width, top: key.bottom, mark, isLabelled });
  // In the image itself, so that a saved chart still says what it leaves out.
  const omitted = [drawn.omitted, ...plot.omitted, truncationNote(turn)].filter(Boolean);
  const notes = omitted.map((note, line) =>
    label(note, 0, drawn.bottom + (line + 0.6) * LINE_HEIGHT),
  );
  const image = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${drawn.bottom + omitted.length * LINE_HEIGHT}`,
      role: "group",
      "aria-label": NAMES[chart.kind],
    },
    key.shapes,
    drawn.shapes,
    notes,
  );
  rove(image, ".mark", STEPS);
  return image;
}
