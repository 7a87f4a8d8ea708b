// The box in which a question is typed.

import { icon, iconButton } from "./controls.js";
import { byId, el, put } from "./dom.js";
import { toast, toasting } from "./notices.js";

const box = byId("question");
let shown = null;

export const focusComposer = () => box.focus();

function fitToText() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

function ask() {
  const text = box.value.trim();
  focusComposer();
  if (!text || !shown) return;
  if (shown.work) toast("A turn is still running. Wait for it, or stop it.");
  else shown.ask(text);
}

export function startComposer() {
  box.addEventListener("input", () => {
    if (shown) shown.draft = box.value;
    if (box.value.endsWith(" ")) shown?.expect(box.value);
    fitToText();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    ask();
  });
  byId("ask").onclick = ask;
  byId("skip").onclick = focusComposer;
  byId("stop").onclick = toasting(() => (focusComposer(), shown.stop()));
}

/** With no conversation, nothing can be typed, so nothing typed can be lost. */
export function showComposer(conversation) {
  shown = conversation;
  const { draft = "", work, turns = [], branchFrom } = conversation ?? {};
  if (box.value !== draft) box.value = draft;
  box.readOnly = !conversation;
  byId("composer").hidden = Boolean(conversation?.deleted_source);
  box.placeholder = turns.length ? "Ask a follow-up" : "Ask about your data";
  fitToText();
  byId("stop").hidden = !work;
  byId("ask").hidden = Boolean(work);

  const from = turns[branchFrom];
  byId("branching").hidden = !from;
  if (!from) return;
  const cancel = () => (conversation.update({ branchFrom: null }), focusComposer());
  put(
    byId("branching"),
    icon("branch"),
    el("span", {}, `Branching from step ${from.number + 1}: ${from.said}`),
    iconButton("close", "Do not branch", cancel),
  );
}
