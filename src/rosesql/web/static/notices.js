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

export function callout(words, attributes = {}, ...controls) {
  const content = [icon("alert"), el("div", {}, words), controls];
  return el("div", { class: "callout", ...attributes }, content);
}

export function problemBox({ heading, message }, ...controls) {
  const words = [heading && el("strong", {}, heading), el("p", {}, message)];
  return callout(words, { class: "callout problem", role: "alert" }, controls);
}

export function noteList(notes, label = "Notes") {
  const note = (words) => el("li", {}, icon("alert"), el("span", {}, words));
  return notes.length > 0 && el("ul", { class: "notes", "aria-label": label }, notes.map(note));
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
