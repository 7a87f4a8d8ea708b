// The dialog in which files become a data set, or change one. Nothing changes until it is saved.

import { currentPlace, goTo } from "../address.js";
import { call, path } from "../api.js";
import { button, field, select } from "../controls.js";
import { formDialog } from "../dialogs.js";
import { el, put, redraw } from "../dom.js";
import { toasting } from "../notices.js";
import { refreshSources, sourceOf, sources } from "../sources.js";
import { pickFiles } from "../upload.js";
import { fileCard } from "./card.js";
import { FileDraft, filesOf } from "./draft.js";

const MOST_UNFOLDED = 3;
/** While the dialog is open, more files go into it. */
let addToOpenEditor = null;

const sameName = (one) => (other) => one.name.toLowerCase() === other.name.toLowerCase();

/** `shown` is the source on the screen, and `locals` are files from this computer, if any. */
export const editFiles = (shown, locals = []) =>
  toasting(async () => {
    // Saving names every file, so one that another tab has added must not be missed.
    await refreshSources();
    if (addToOpenEditor) addToOpenEditor(locals);
    else openEditor(shown, locals);
  })();

function openEditor(shown, locals) {
  const uploads = sources.filter((source) => source.uploaded).reverse();
  const holdsNamesake = ({ files }) => locals.some((local) => files.some(sameName(local)));
  const own = uploads.filter(({ id }) => id === shown);
  let target = [...own, ...uploads].find(holdsNamesake) ?? own[0];
  let drafts = [];
  const cards = new Map();
  const [destination, list] = [el("div"), el("ul", { class: "stack", onkeydown })];
  const saving = new AbortController();

  const set = {
    before: (draft) => drafts.slice(0, drafts.indexOf(draft)),
    successorOf: (draft) => drafts.find((other) => other.replaces === draft),
    redraw: () => drafts.forEach((draft) => cards.get(draft).draw()),
    remove(draft) {
      draft.discard();
      drafts = drafts.filter((other) => other !== draft);
      // The first of those that went on from it now leads the others.
      const [heir, ...rest] = drafts.filter((other) => other.continues === draft);
      if (heir) heir.continues = null;
      for (const other of rest) other.continues = heir;
      for (const other of drafts) if (other.replaces === draft) other.replaces = null;
      show();
    },
  };

  function newDraft(origin, isOpen) {
    const draft = new FileDraft(origin, set.redraw);
    cards.set(draft, fileCard(draft, set, isOpen));
    return draft;
  }

  function place(draft) {
    const namesake = set.before(draft).findLast(sameName(draft));
    Object.assign(draft, { replaces: null, continues: null, mustChoose: Boolean(namesake) });
    if (namesake && !draft.file) draft.readLike(namesake);
  }

  function setTarget(source) {
    target = source;
    const files = target?.files ?? [];
    const isOpen = files.length === 1 && !locals.length;
    const stored = files.map((file) => newDraft({ stored: file, source: target.id }, isOpen));
    for (const draft of stored)
      draft.continues = stored.find(({ name }) => name === draft.continues) ?? null;
    const added = drafts.filter((draft) => draft.local);
    drafts = [...stored, ...added];
    added.forEach(place);
  }

  function add(files) {
    for (const local of files) {
      drafts.push(newDraft({ local }, files.length <= MOST_UNFOLDED));
      place(drafts.at(-1));
    }
    show();
  }

  function show() {
    const choices = [["", "A new data set"], ...uploads.map(({ id, label }) => [id, label])];
    const onchange = (event) => (setTarget(sourceOf(event.target.value)), show());
    const choice = select(choices, target?.id ?? "", { onchange, "data-key": "destination" });
    const isAsked = uploads.length > 0 && drafts.some((draft) => draft.local);
    redraw(destination, isAsked && field("Put them in", choice));
    put(
      list,
      drafts.map((draft) => cards.get(draft).view),
    );
    set.redraw();
  }

  /** Enter ends a correction. It must not save what has not been seen yet. */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    event.target.dispatchEvent(new Event("change"));
  }

  async function submit() {
    for (const draft of drafts) await draft.settled();
    const failed = drafts.find((draft) => draft.error && !set.successorOf(draft));
    if (failed) throw new Error(`${failed.name} has not been read. Correct it, or remove it.`);
    if (!drafts.length) throw new Error("There is no file. Add one, or cancel.");
    const [method, route] = target
      ? ["PUT", path`/sources/${target.id}/files`]
      : ["POST", "/sources/files"];
    const { id } = await call(method, route, { files: filesOf(drafts) }, saving.signal);
    goTo(id === shown ? currentPlace() : { source: id });
  }

  setTarget(target);
  add(locals);
  addToOpenEditor = add;
  const more = button("Add more files", pickFiles, { icon: "plus" });
  const content = el("div", { class: "stack" }, destination, list, more);
  const options = { verb: "Use these files", wait: "Reading the files…", wide: true };
  formDialog({ title: "Files", content, submit, ...options }).then((isSaved) => {
    addToOpenEditor = null;
    saving.abort();
    if (!isSaved) drafts.forEach((draft) => draft.discard());
  });
  // The browser follows the focus as previews arrive, so it starts at the top.
  content.querySelector("select, button").focus();
}
