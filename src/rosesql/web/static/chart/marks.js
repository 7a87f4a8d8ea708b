// Makes the bars, points and cells that Vega drew answer the pointer and the keyboard.

import { pressable, rove } from "../dom.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const REACH = 24;

/** `pressOf` gives what a press on a datum does, if anything. */
export function enliven(image, pressOf, readOut) {
  const marks = [...image.querySelectorAll(".points_marks > *")];
  const presses = new Map(marks.map((mark) => [mark, pressOf(mark.__data__.datum)]));
  let current;

  function highlight(mark) {
    current?.classList.remove("current");
    (current = mark)?.classList.add("current");
    image.classList.toggle("pressable", Boolean(presses.get(mark)));
    readOut(mark?.ariaLabel ?? "");
  }

  for (const [mark, press] of presses) {
    mark.classList.add("mark");
    mark.role = press ? "button" : "img";
    mark.removeAttribute("aria-roledescription");
    if (!press) continue;
    mark.ariaHasPopup = "menu";
    mark.onkeydown = pressable(press).onkeydown;
  }
  rove(image, ".mark", STEPS);
  image.addEventListener("keyup", ({ target }) => presses.has(target) && highlight(target));
  image.addEventListener("pointermove", (event) => highlight(nearest(marks, event)));
  image.addEventListener("pointerleave", () => highlight());
  image.addEventListener("click", (event) => {
    // A screen reader's click has no place.
    highlight(event.detail ? nearest(marks, event) : event.target);
    presses.get(current)?.(current, event.detail ? event : undefined);
  });
}

/** By distance and not by what is on top, because the points of a line overlap. */
function nearest(marks, { clientX: x, clientY: y }) {
  let [best, least] = [undefined, REACH];
  for (const mark of marks) {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const toEdge = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    const toCentre = Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y);
    const distance = toEdge + toCentre / 1e6;
    if (distance < least) [best, least] = [mark, distance];
  }
  return best;
}
