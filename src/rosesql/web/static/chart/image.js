// Has Vega draw a specification, in the page or as a file.

const waiting = [];

/** One chart at a time and the latest first, so that a long conversation opens at once. */
function ownTurn() {
  setTimeout(() => waiting.pop()());
  return new Promise((resolve) => waiting.push(resolve));
}

async function embed(node, spec) {
  const { vegaEmbed } = await import("../../vega.js").catch(() => {
    throw new Error("The code that draws charts did not load. Reload the page.");
  });
  await ownTurn();
  // The content policy allows no generated code (hence `ast`) and no style element.
  const options = { ast: true, actions: false, defaultStyle: false, tooltip: false };
  return vegaEmbed(node, spec, { ...options, renderer: "svg", hover: false });
}

const valuesIn = ({ params }) => Object.fromEntries(params.map(({ name, value }) => [name, value]));

/** The height of the plot alone: a row of the same size for each bar, however many there are. */
export function plotHeight(spec) {
  const [{ description, encoding }, { positions, names, lanes }] = [spec, valuesIn(spec)];
  if (description === "Figure") return 80 * names.length;
  if (description === "Grid") return 26 * names.length;
  if (encoding?.y.field !== "at") return 220;
  return positions.length * (lanes > 1 ? 15 * lanes + 10 : positions.length > 12 ? 22 : 30);
}

/** With no title, since the reading stands above it. The style sheet gives it the page's colours. */
export async function forPage(spec, room) {
  // A grid scrolls, as a table does, before its cells get too narrow for their numbers.
  const least = spec.description === "Grid" ? 80 + 26 * valuesIn(spec).positions.length : 0;
  const width = Math.max(room, least);
  const { title, ...fitted } = structuredClone(spec);
  fitted.config.font = getComputedStyle(document.body).fontFamily;
  fitted.config.axisBand.labelLimit = 0.42 * width;
  fitted.params.find(({ name }) => name === "fullWidth").value = width;
  const size = { width, height: plotHeight(spec), padding: 2, background: "transparent" };
  const autosize = { type: "fit-x", contains: "padding" };
  const node = document.createElement("div");
  (await embed(node, { ...fitted, ...size, autosize })).finalize();
  return node.querySelector("svg");
}

/** As the server specified it: a white slide with its title, whatever the screen and the theme. */
export async function asFile(spec, extension) {
  const { view, finalize } = await embed(document.createElement("div"), structuredClone(spec));
  finalize();
  if (extension === "svg") return new Blob([await view.toSVG()], { type: "image/svg+xml" });
  const canvas = await view.toCanvas(2);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
