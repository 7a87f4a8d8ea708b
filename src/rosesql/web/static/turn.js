// One turn: what was said, how it was read, and its result.

import { chipRow } from "./chips.js";
import { focusComposer } from "./composer.js";
import { button } from "./controls.js";
import { el } from "./dom.js";
import { noteList, problemBox, toasting } from "./notices.js";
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
    turn.doubt && noteList([[el("strong", {}, "Not sure. "), turn.doubt]], "Doubt"),
    turn.kind in HEADINGS
      ? failure(conversation, turn, act)
      : el("p", { class: "reading" }, turn.reading),
    // Above the result, because a long table would push a warning out of sight.
    noteList(turn.notes),
    turn.chips.length > 0 && chipRow(turn, act),
    turn.columns.length > 0 && resultView(conversation, turn, act),
    turn.options.length > 0 && options(turn, act),
  );
}

function failure(conversation, turn, act) {
  const sql = turn.action.sql ?? turn.sql;
  const route = `${conversation.route}/turns/${turn.number}`;
  return [
    problemBox({ heading: HEADINGS[turn.kind], message: turn.reading }),
    sql && el("div", { class: "card" }, sqlPanel(sql, act, route)),
  ];
}

function options(turn, act) {
  const choice = ({ label }, option) =>
    button(
      label,
      toasting(() => act({ type: "choose", option }, label)),
      { icon: "right" },
    );
  // An answer that is in no doubt offers ways to go on, and not other readings.
  const lead = turn.kind === "answer" && (turn.doubt ? "Or did you mean" : "Look closer");
  return el(
    "div",
    { class: "options", role: "group", "aria-label": lead || "Options" },
    lead && el("small", {}, lead),
    turn.options.map(choice),
  );
}
