// Starts the page, and keeps on the screen the conversation that the address names.

import { addressOf, currentPlace, goTo } from "./address.js";
import { ApiError, call } from "./api.js";
import { focusComposer, showComposer, startComposer } from "./composer.js";
import { button, icon } from "./controls.js";
import { Conversation, conversationEvents } from "./conversation.js";
import { byId } from "./dom.js";
import { closeDrawers, startDrawers } from "./drawers.js";
import { editFiles } from "./files/editor.js";
import { busy, problemBox } from "./notices.js";
import { showConfirmed } from "./confirmed.js";
import { showReports } from "./reports.js";
import { showSchema } from "./schema.js";
import { UNTITLED, showSidebar } from "./sidebar.js";
import { dataOf, refreshSources, sourceOf } from "./sources.js";
import { showInsteadOfThread, showThread } from "./thread.js";
import { showTimeline } from "./timeline.js";
import { signOut, storedToken, takeTokenFromAddress } from "./token.js";
import { pickFiles, startUploads } from "./upload.js";

const SERVED = "main";
const SOURCE_IS_GONE = "This link is to files that have been deleted, or that are not yours.";
/** Conversations with a turn under way or a setback to show, by id. */
const unfinished = new Map();
let summaries = [];
let current = null;
let latestVisit = null;

const currentSource = () => sourceOf(current?.source)?.id ?? SERVED;

function showTitle() {
  const title = summaries.find(({ id }) => id === current?.id)?.title || current?.title;
  byId("title").textContent = title || UNTITLED;
  byId("source-name").title = byId("source-name").textContent = current ? dataOf(current) : "";
  byId("show-files").hidden = !sourceOf(current?.source)?.uploaded;
  byId("show-schema").hidden = !sourceOf(current?.source);
  document.title = title ? `${title} · rosesql` : "rosesql";
}

function show(conversation) {
  current = conversation;
  showTitle();
  showTimeline(current);
  showComposer(current);
  if (current) showThread(current);
}

async function refreshList() {
  summaries = await call("GET", "/conversations");
  showSidebar(summaries, currentPlace().conversation, refreshList);
  showTitle();
}

async function open({ conversation: id, source = SERVED }) {
  await refreshSources();
  await refreshList();
  if (!id && !sourceOf(source)) throw new ApiError(404, SOURCE_IS_GONE);
  if (!id) return new Conversation(null, source);
  const conversation = unfinished.get(id) ?? new Conversation(id);
  await conversation.load();
  return conversation;
}

async function visit() {
  const thisVisit = (latestVisit = Symbol());
  takeTokenFromAddress();
  closeDrawers();
  show(null);
  showInsteadOfThread(busy("Loading…"));
  const opened = await open(currentPlace()).catch((error) => error);
  if (thisVisit !== latestVisit) return;
  byId("sign-out").hidden = !storedToken();
  if (opened instanceof Error) {
    const startAnew = button("Start a new conversation", () => goTo({}));
    showInsteadOfThread(
      problemBox(opened, opened.status === 404 ? startAnew : button("Try again", visit)),
    );
  } else {
    show(opened);
    if (!opened.id && matchMedia("(pointer: fine)").matches) focusComposer();
  }
}

function onChange({ detail: conversation }) {
  const { id, work, setback } = conversation;
  if (id && (work || setback)) unfinished.set(id, conversation);
  else unfinished.delete(id);
  if (conversation !== current) return;
  if (id) history.replaceState(null, "", addressOf({ conversation: id }));
  show(conversation);
}

for (const control of document.querySelectorAll("[data-icon]"))
  control.prepend(icon(control.dataset.icon));
byId("new-conversation").onclick = () => goTo({ source: currentSource() });
byId("add-file").onclick = pickFiles;
byId("show-files").onclick = () => editFiles(currentSource());
byId("show-confirmed").onclick = () =>
  showConfirmed(currentSource(), () => current?.id && current.load().then(() => current.update({})));
byId("show-reports").onclick = showReports;
byId("show-schema").onclick = () => showSchema(currentSource());
byId("sign-out").onclick = signOut;
conversationEvents.addEventListener("change", onChange);
// The thread already says so if the server is gone.
conversationEvents.addEventListener("saved", () => refreshList().catch(() => {}));
addEventListener("hashchange", visit);
startComposer();
startDrawers();
startUploads((files) => editFiles(currentSource(), files));
visit();
