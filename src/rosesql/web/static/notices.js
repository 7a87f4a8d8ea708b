// Tells the user what happened: in place, in passing, or through a screen reader.

import { icon } from "./controls.js";
import { byId, el, put } from "./dom.js";

const TOAST_MILLISECONDS = 6000;

export function announce(text) {
  put(byId("announcer"), el("p", {}, text));
}

export function toast(text) {
  const note = el("p", { class: "toast" }, text);
  put(byId("toasts"), note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
}

export function problemBox({ heading, message }, ...controls) {
  const words = el("div", {}, heading && el("strong", {}, heading), el("p", {}, message));
  return el("div", { class: "callout problem", role: "alert" }, icon("alert"), words, controls);
}

/** Wraps the handler of a control that has no place of its own for an error. */
export function toasting(handler) {
  return async (event) => {
    try {
      await handler(event);
    } catch (error) {
      toast(error.heading ? `${error.heading}. ${error.message}` : error.message);
    }
  };
}

export function busy(text) {
  return el("p", { class: "busy" }, el("span", { class: "spinner" }), text);
}

/** Shows a spinner in `node`, then what `make` resolves to, or why it failed. */
export async function load(node, make) {
  const spinner = busy("Loading…");
  put(node, spinner);
  const content = await make().catch((error) => problemBox(error));
  // A later load may have taken the place.
  if (spinner.parentNode === node) put(node, content);
}
