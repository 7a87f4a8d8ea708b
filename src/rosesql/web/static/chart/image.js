// A chart as a file that stands alone, in the colours that it has on the screen.

import { svg } from "../dom.js";

const PAINT = ["fill", "stroke", "stroke-width", "stroke-linejoin", "font-family", "font-weight"];
const MARGIN = 20;
const PIXELS_PER_POINT = 2;

export function asSvg(chart) {
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((shape, index) => {
    const style = getComputedStyle(shape);
    for (const name of PAINT) copies[index].setAttribute(name, style.getPropertyValue(name));
    for (const name of ["class", "role", "tabindex", "aria-haspopup"])
      copies[index].removeAttribute(name);
    if (shape.matches(".reach")) copies[index].remove();
  });
  const [width, height] = ["width", "height"].map(
    (side) => chart.viewBox.baseVal[side] + 2 * MARGIN,
  );
  const fill = getComputedStyle(chart.closest(".card")).backgroundColor;
  const image = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("rect", { width, height, fill }),
    svg("g", { transform: `translate(${MARGIN} ${MARGIN})` }, [...copy.children]),
  );
  // A cell may hold control characters, which XML may not.
  const text = new XMLSerializer().serializeToString(image).replace(/[\0-\x1f\ufffe\uffff]/g, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

export async function asPng(chart) {
  const image = new Image();
  image.src = URL.createObjectURL(asSvg(chart));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width * PIXELS_PER_POINT, image.height * PIXELS_PER_POINT];
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.convertToBlob();
}
