// The trajectory of a conversation, from which one can go back or branch.

import { focusComposer } from "./composer.js";
import { button, iconButton } from "./controls.js";
import { byId, el, redraw } from "./dom.js";
import { closeDrawers } from "./drawers.js";
import { opensMenu } from "./menu.js";

let drawnTurns = null;

export function branchNote({ number, parent }) {
  return parent !== null && parent !== number - 1 && `from step ${parent + 1}`;
}

export const captionOf = ({ action, said }) => (action.type === "sql" ? "Edited SQL" : said);

export function showTimeline(conversation) {
  const turns = conversation?.turns ?? [];
  byId("timeline").hidden = byId("show-timeline").hidden = !turns.length;
  if (turns === drawnTurns) return;
  drawnTurns = turns;
  const lineage = new Set();
  for (let turn = turns.at(-1); turn; turn = turns[turn.parent]) lineage.add(turn);
  redraw(
    byId("steps"),
    turns.map((turn) => step(conversation, turn, lineage.has(turn))),
  );
  byId("steps").scrollTop = byId("steps").scrollHeight;
}

function step(conversation, turn, leadsHere) {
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

  const note = [branchNote(turn), !leadsHere && "set aside"].filter(Boolean).join(" · ");
  const words = el("span", {}, el("span", {}, captionOf(turn)), note && el("small", {}, note));
  const menu = opensMenu(`Step ${number + 1}`, [
    { label: "Go back to this step", icon: "back", run: goBack },
    { label: "Branch from here", icon: "branch", run: branch },
  ]);
  return el(
    "li",
    { class: !leadsHere && "aside", "aria-current": isCurrent && "step" },
    button([el("b", {}, number + 1), words], show, { class: "quiet", "data-key": `show ${name}` }),
    !isCurrent &&
      turn.kind === "answer" &&
      iconButton("back", `Go back or branch from ${name}`, null, { ...menu, "data-key": name }),
  );
}
