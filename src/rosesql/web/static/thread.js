// The turns of the conversation on the screen, then what is running or what went wrong.

import { counted } from "./cells.js";
import { focusComposer } from "./composer.js";
import { button } from "./controls.js";
import { bullets, byId, el, put } from "./dom.js";
import { announce, busy, callout, problemBox } from "./notices.js";
import { sourceOf, when } from "./sources.js";
import { bubble, turnView } from "./turn.js";
import { welcome } from "./welcome.js";

const [opening, turnList, ending] = ["opening", "turns", "ending"].map(byId);
let drawn = {};

/** Clears the thread, and shows `content` in its place. */
export function showInsteadOfThread(content) {
  drawn = {};
  put(opening, content);
  put(turnList);
  put(ending);
}

/** Draws only what is new, so that a sorted table or half-edited SQL stays as it is. */
export function showThread(conversation) {
  const { turns, work, setback, misfits } = conversation;
  const isOpening = drawn.conversation !== conversation;
  if (isOpening) showInsteadOfThread(null);
  const { deleted_source: deleted } = conversation;
  turnList.classList.toggle("closed", Boolean(deleted));
  if (isOpening && deleted)
    put(ending, callout(`${deleted} was deleted. These answers were kept.`));

  const isEmpty = !turns.length && !work && !deleted;
  if (isEmpty !== drawn.isEmpty) {
    put(opening, misfitBox(misfits), isEmpty && welcome(conversation));
  }
  [...turnList.children].forEach((view, number) => {
    const hasChanged = turns[number].confirmed !== drawn.turns[number].confirmed;
    if (hasChanged) view.replaceWith(datedView(conversation, turns[number]));
  });
  const added = turns.slice(turnList.childElementCount);
  turnList.append(...added.map((turn) => datedView(conversation, turn)));

  if (!deleted && (work !== drawn.work || setback !== drawn.setback)) {
    put(ending, work && workView(work), setback && setbackView(setback));
    if (work) announce(work.progress);
    if (setback?.stopped) announce("Stopped.");
  }
  if (added.length && !isOpening) announce(spoken(added.at(-1)));

  const hasNews = (work && !drawn.work) || (setback && setback !== drawn.setback);
  if (hasNews) ending.scrollIntoView({ block: "end" });
  else if (added.length) turnList.lastElementChild.scrollIntoView();
  drawn = { conversation, turns, isEmpty, work, setback };
}

/** A turn, and after the last one from before its files were changed, a word of that. */
function datedView(conversation, turn) {
  const view = turnView(conversation, turn);
  const changed = sourceOf(conversation.source)?.changed;
  const isEarlier = (each) => changed && each && new Date(each.created) < new Date(changed);
  if (isEarlier(turn) && !isEarlier(conversation.turns[turn.number + 1]))
    view.append(callout(`The files were changed (${when(changed)}). The answers above are older.`));
  return view;
}

function spoken({ kind, message, rows }) {
  return kind === "answer" ? `${message} ${counted(rows.length, "row")}.` : message;
}

function misfitBox(misfits) {
  const heading = el("strong", {}, "The database has changed since this conversation");
  return misfits.length > 0 && callout([heading, bullets(misfits)]);
}

function workView({ said, progress }) {
  return el("div", { class: "working" }, said && bubble(said), busy(progress));
}

function setbackView({ error, retry }) {
  if (!error) return el("p", { class: "stopped" }, "Stopped. Nothing was saved.");
  const mayPass = retry && error.mayPass;
  return problemBox(error, mayPass && button("Try again", () => (focusComposer(), retry())));
}
