// The chart of a turn, redrawn to fit its width.

import { call } from "../api.js";
import { button } from "../controls.js";
import { el, put } from "../dom.js";
import { download } from "../download.js";
import { opensMenu } from "../menu.js";
import { problemBox } from "../notices.js";
import { editChart } from "./editor.js";
import { asFile, forPage, plotHeight } from "./image.js";
import { enliven } from "./marks.js";

const LEGEND_AND_AXIS = 90;

export function chartPanel(turn, turnRoute, pointing) {
  const frame = el("div", { class: "chart", role: "group", "aria-busy": "true" });
  const readout = el("span", { class: "readout", "aria-hidden": "true" });
  let [width, latest] = [0, 0];

  function pressOf({ row, column, name }) {
    // A measure stands for its whole group, so it is tried before the label.
    const { x } = turn.vega_lite.usermeta.chart;
    const target = [column, x].find((each) => turn.pointable.includes(each)) ?? column;
    if (row === null || !pointing.offers(target)) return null;
    return (anchor, click) => pointing.open(anchor, row, target, click, name, column);
  }

  async function draw() {
    const [spec, attempt] = [turn.vega_lite, ++latest];
    frame.ariaBusy = "true";
    const image = await forPage(spec, width).catch(problemBox);
    if (attempt !== latest) return;
    enliven(image, pressOf, (text) => (readout.textContent = text));
    put(frame, image, el("small", {}, spec.usermeta.notes.join(" ")));
    frame.style.minHeight = "";
    frame.ariaLabel = spec.description;
    frame.ariaBusy = null;
  }

  async function save(chart) {
    const saved = await call("PUT", `${turnRoute}/chart`, chart);
    Object.assign(turn, { chart: saved.chart, vega_lite: saved.vega_lite });
    await draw();
  }

  const saveAs = (extension) => ({
    label: `${extension.toUpperCase()} image`,
    run: async () => download(await asFile(turn.vega_lite, extension), turn.said, extension),
  });
  const formats = opensMenu("Save the chart as", ["svg", "png"].map(saveAs));

  // The thread scrolls to the turn before the chart is drawn. With too little, it would stop short.
  frame.style.minHeight = `${plotHeight(turn.vega_lite) + LEGEND_AND_AXIS}px`;
  new ResizeObserver(([{ contentRect }]) => {
    const available = Math.floor(contentRect.width);
    if (available <= 0 || available === width) return;
    width = available;
    // A frame later, because drawing changes the height of what is observed.
    requestAnimationFrame(draw);
  }).observe(frame);
  const foot = el(
    "div",
    { class: "chart-foot" },
    readout,
    button("Change chart", () => editChart(turn, save), { class: "link" }),
    button("Save image", null, { class: "link", ...formats }),
  );
  return el("div", {}, frame, foot);
}
