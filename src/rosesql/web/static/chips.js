// The role state as a row of chips, each of which can say why it is there, and may be changed.

import { editChip } from "./chip-editor.js";
import { button, icon, iconButton } from "./controls.js";
import { el } from "./dom.js";
import { toasting } from "./notices.js";

const MARKS = { new: "plus", changed: "changed", kept: "kept", dropped: "minus" };

export function chipRow(turn, act) {
  const dropped = turn.changes.dropped.map((label) => ({ label, status: "dropped" }));
  // After a change of topic, all that came before is dropped, which says nothing.
  const continues = turn.chips.some((chip) => chip.status !== "new");
  const chips = [...turn.chips, ...(continues ? dropped : [])];
  const list = el("ul", { class: "chips", "aria-label": "What was understood" });
  const explain = (isShown) => {
    list.classList.toggle("explained", isShown);
    toggle.ariaPressed = String(isShown);
  };
  const flip = () => explain(!list.classList.contains("explained"));
  const toggle = button("Evidence", flip, { class: "link", "aria-pressed": "false" });
  list.append(...chips.map((chip) => chipView(chip, act)));

  const key = Object.keys(MARKS)
    .filter((status) => chips.some((chip) => chip.status === status))
    .map((status) => el("span", { "aria-hidden": "true" }, icon(MARKS[status]), status));
  return el("div", { class: "state" }, list, el("div", { class: "chip-key" }, key, toggle));
}

function chipView(chip, act) {
  const { at, label, status, evidence, editor, removable } = chip;
  const face = [
    icon(MARKS[status]),
    el("span", { class: "unseen" }, `${status}: `),
    el("span", {}, label),
  ];
  const remove = toasting(() => act({ type: "remove", at }, `Remove ${label}`));
  const edit = () => editChip(chip, act);
  return el(
    "li",
    {},
    el(
      "span",
      { class: `chip ${status}`, title: evidence },
      editor
        ? button([face, icon("edit")], edit, { "aria-label": `Edit ${label} (${status})` })
        : el("span", {}, face),
      removable && iconButton("close", `Remove ${label}`, remove, { class: "remove" }),
    ),
    evidence && el("small", { class: "evidence" }, evidence),
  );
}
