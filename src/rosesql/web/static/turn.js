// One turn: what was said, how it was read, and its result.

import { chipRow } from "./chips.js";
import { focusComposer } from "./composer.js";
import { button, icon } from "./controls.js";
import { el } from "./dom.js";
import { problemBox, toasting } from "./notices.js";
import { resultView } from "./result.js";
import { sqlPanel } from "./sql.js";
import { branchNote, captionOf } from "./timeline.js";

const HEADINGS = { error: "That did not run", refused: "That was refused" };

export function bubble(said, note) {
  return el("div", { class: "said" }, note && el("small", {}, note), el("h2", {}, said));
}

export function turnView(conversation, turn) {
  // Whatever is touched in a turn goes on from that turn, even if it is not the latest.
  const act = (action, said) => {
    const outcome = conversation.act({ ...action, after: turn.number }, said);
    if (matchMedia("(pointer: fine)").matches) focusComposer();
    return outcome;
  };
  const step = `Step ${turn.number + 1}`;
  const attributes = { class: "turn", id: `turn-${turn.number}`, tabindex: -1 };
  return el(
    "article",
    { ...attributes, "aria-label": step },
    bubble(captionOf(turn), [step, branchNote(turn)].filter(Boolean).join(" · ")),
    turn.doubt !== "" && doubt(turn),
    turn.kind in HEADINGS ? failure(conversation, turn, act) : reading(turn),
    // Above the result, because a long table would push a warning out of sight.
    turn.notes.length > 0 && notes(turn),
    turn.chips.length > 0 && chipRow(turn, act),
    turn.columns.length > 0 && resultView(conversation, turn, act),
    turn.options.length > 0 && options(turn, act),
  );
}

function reading(turn) {
  return el("p", { class: "reading" }, turn.reading);
}

function doubt(turn) {
  const sentence = el("span", {}, el("strong", {}, "Not sure. "), turn.doubt);
  const item = el("li", {}, icon("alert"), sentence);
  return el("ul", { class: "notes doubt", "aria-label": "Doubt" }, item);
}

function failure(conversation, turn, act) {
  const sql = turn.action.sql ?? turn.sql;
  return [
    problemBox({ heading: HEADINGS[turn.kind], message: turn.reading }),
    sql &&
      el(
        "div",
        { class: "card" },
        sqlPanel(sql, act, `${conversation.route}/turns/${turn.number}`),
      ),
  ];
}

function notes(turn) {
  const note = (sentence) => el("li", {}, icon("alert"), el("span", {}, sentence));
  return el("ul", { class: "notes", "aria-label": "Notes" }, turn.notes.map(note));
}

function options(turn, act) {
  const choice = ({ label }, option) =>
    button(
      label,
      toasting(() => act({ type: "choose", option }, label)),
      { icon: "right" },
    );
  const isAside = turn.kind === "answer";
  return el(
    "div",
    { class: "options", role: "group", "aria-label": isAside ? "Other readings" : "Options" },
    isAside && el("small", {}, "Or did you mean"),
    turn.options.map(choice),
  );
}
