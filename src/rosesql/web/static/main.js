// Starts the page, and keeps on the screen the conversation that the address names.

import { addressOf, currentPlace, goTo } from "./address.js";
import { call } from "./api.js";
import { focusComposer, showComposer, startComposer } from "./composer.js";
import { button, icon } from "./controls.js";
import { Conversation, conversationEvents } from "./conversation.js";
import { byId } from "./dom.js";
import { closeDrawers, startDrawers } from "./drawers.js";
import { busy, problemBox } from "./notices.js";
import { showConfirmed } from "./confirmed.js";
import { showReports } from "./reports.js";
import { showSchema } from "./schema.js";
import { UNTITLED, showSidebar } from "./sidebar.js";
import { refreshSources, sourceOf } from "./sources.js";
import { showInsteadOfThread, showThread } from "./thread.js";
import { showTimeline } from "./timeline.js";
import { signOut, storedToken, takeTokenFromAddress } from "./token.js";
import { pickFile, startUploads } from "./upload.js";

const SERVED = "main";
/** Conversations with a turn under way or a setback to show, by id. */
const unfinished = new Map();
let summaries = [];
let current = null;
let latestVisit = null;

const currentSource = () => current?.source ?? SERVED;

function showTitle() {
  const title = summaries.find(({ id }) => id === current?.id)?.title || current?.title;
  byId("title").textContent = title || UNTITLED;
  byId("source-name").textContent = sourceOf(current?.source)?.name ?? "";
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

async function open({ conversation: id, source }) {
  await refreshSources();
  await refreshList();
  if (!id) return new Conversation(null, sourceOf(source) ? source : SERVED);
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
byId("add-file").onclick = pickFile;
byId("show-confirmed").onclick = () => showConfirmed(currentSource());
byId("show-reports").onclick = () => showReports(currentSource());
byId("show-schema").onclick = () => showSchema(currentSource());
byId("sign-out").onclick = signOut;
conversationEvents.addEventListener("change", onChange);
// The thread already says so if the server is gone.
conversationEvents.addEventListener("saved", () => refreshList().catch(() => {}));
addEventListener("hashchange", visit);
startComposer();
startDrawers();
startUploads();
visit();
