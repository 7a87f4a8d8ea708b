// The trajectory of a conversation, from which one can go back or branch.

import { focusComposer } from "./composer.js";
import { button, iconButton } from "./controls.js";
import { byId, el, redraw } from "./dom.js";
import { closeDrawers } from "./drawers.js";
import { opensMenu } from "./menu.js";

const LONGEST_CAPTION = 120;
let drawnTurns = null;

export function branchNote({ number, parent }) {
  return parent !== null && parent !== number - 1 && `from step ${parent + 1}`;
}

/** An edit of the SQL is named by what it changed, or else by the query itself. */
export function captionOf({ action, said, changes }) {
  if (action.type !== "sql") return said;
  const { added, changed, dropped } = changes;
  const edits = [...changed, ...added, ...dropped.map((label) => `without ${label}`)];
  const text = edits.join("; ") || said.replace(/\s+/g, " ");
  return `SQL: ${text.length > LONGEST_CAPTION ? `${text.slice(0, LONGEST_CAPTION)}…` : text}`;
}

/** For each turn that led to the latest, whether its answer was taken back on the way. */
function lineageOf(turns) {
  const lineage = new Map();
  const undone = new Set();
  for (let turn = turns.at(-1); turn; turn = turns[turn.parent]) {
    const isUndone = undone.has(turn.number);
    lineage.set(turn, isUndone);
    // Going back repeats an answer, so to undo the one is to undo the other.
    undone.add(isUndone && turn.action.type === "revisit" ? turn.parent : turn.undoes);
  }
  return lineage;
}

export function showTimeline(conversation) {
  const turns = conversation?.turns ?? [];
  byId("timeline").hidden = byId("show-timeline").hidden = !turns.length;
  if (turns === drawnTurns) return;
  drawnTurns = turns;
  const lineage = lineageOf(turns);
  const fateOf = (turn) => (lineage.has(turn) ? lineage.get(turn) && "undone" : "set aside");
  redraw(
    byId("steps"),
    turns.map((turn) => step(conversation, turn, fateOf(turn))),
  );
  byId("steps").scrollTop = byId("steps").scrollHeight;
}

function step(conversation, turn, fate) {
  const { number } = turn;
  const name = `step ${number + 1}`;
  const isCurrent = turn === conversation.turns.at(-1);

  function show() {
    closeDrawers();
    byId(`turn-${number}`).scrollIntoView();
    byId(`turn-${number}`).focus({ preventScroll: true });
  }

  function goBack() {
    closeDrawers();
    conversation.act({ type: "revisit", after: number }, `Back to ${name}`);
  }

  function branch() {
    closeDrawers();
    conversation.update({ branchFrom: number });
    focusComposer();
  }

  const note = [branchNote(turn), fate].filter(Boolean).join(" · ");
  const words = el("span", {}, el("span", {}, captionOf(turn)), note && el("small", {}, note));
  const menu = opensMenu(`Step ${number + 1}`, [
    { label: "Go back to this step", icon: "back", run: goBack },
    { label: "Branch from here", icon: "branch", run: branch },
  ]);
  return el(
    "li",
    { class: fate && "aside", "aria-current": isCurrent && "step" },
    button([el("b", {}, number + 1), words], show, { class: "quiet", "data-key": `show ${name}` }),
    !isCurrent &&
      !conversation.deleted_source &&
      turn.kind === "answer" &&
      iconButton("back", `Go back or branch from ${name}`, null, { ...menu, "data-key": name }),
  );
}
