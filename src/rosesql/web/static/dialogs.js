// Modal dialogs. The browser traps the focus, closes on Escape, and gives the focus back.

import { button, iconButton } from "./controls.js";
import { el, put } from "./dom.js";
import { busy, problemBox } from "./notices.js";

export function openDialog(title, content, { wide = false } = {}) {
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el(
    "dialog",
    { class: wide && "wide", "aria-label": title, onclose: () => dialog.remove() },
    el("header", {}, el("h2", {}, title), close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea")?.focus();
  return dialog;
}

/**
 * Stays open, with what was typed, while `submit` throws. Resolves to whether it was submitted.
 * `wait` is shown while a slow `submit` runs.
 */
export function formDialog({ title, content, verb, submit, problem, wait, wide }) {
  const failure = el("div", {}, problem && problemBox({ message: problem }));
  const go = el("button", { class: "primary" }, verb);
  const cancel = button("Cancel", () => dialog.close());
  const form = el("form", { onsubmit }, content, failure, el("footer", {}, cancel, go));
  const dialog = openDialog(title, form, { wide });

  async function onsubmit(event) {
    event.preventDefault();
    if (go.ariaDisabled) return;
    go.ariaDisabled = "true";
    if (wait) put(failure, busy(wait));
    try {
      await submit();
      dialog.close("submitted");
    } catch (error) {
      put(failure, problemBox(error));
      failure.scrollIntoView({ block: "nearest" });
    }
    go.ariaDisabled = null;
  }

  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "submitted"));
  });
}

export function confirmDeletion(title, consequence, submit) {
  return formDialog({ title, content: el("p", {}, consequence), verb: "Delete", submit });
}
