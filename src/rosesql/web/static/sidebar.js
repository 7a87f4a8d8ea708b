// The list of saved conversations.

import { addressOf, goTo } from "./address.js";
import { call, path } from "./api.js";
import { counted } from "./cells.js";
import { field, iconButton } from "./controls.js";
import { confirmDeletion, formDialog } from "./dialogs.js";
import { byId, el, redraw } from "./dom.js";
import { closeDrawers } from "./drawers.js";
import { opensMenu } from "./menu.js";
import { dataOf, sources, when } from "./sources.js";

export const UNTITLED = "New conversation";

/** `onChange` is called after a conversation is renamed or deleted. */
export function showSidebar(summaries, currentId, onChange) {
  const entries = summaries.map((summary) => entry(summary, summary.id === currentId, onChange));
  const empty = el("li", { class: "muted" }, "What you ask is kept here.");
  redraw(byId("conversations"), entries.length ? entries : empty);
}

function entry(summary, isCurrent, onChange) {
  const { id, title, updated, turns, source, deleted_source: isClosed } = summary;
  const name = title || UNTITLED;
  const route = path`/conversations/${id}`;

  function rename() {
    const input = el("input", { value: title, required: true, autocomplete: "off" });
    const submit = () => call("PATCH", route, { title: input.value }).then(onChange);
    formDialog({
      title: "Rename the conversation",
      content: field("Title", input),
      verb: "Rename",
      submit,
    });
    input.select();
  }

  function remove() {
    confirmDeletion(`Delete “${name}”?`, "Its turns cannot be brought back.", async () => {
      await call("DELETE", route);
      if (isCurrent) goTo(isClosed ? {} : { source });
      await onChange();
    });
  }

  const data = (sources.length > 1 || isClosed) && dataOf(summary);
  const link = { href: addressOf({ conversation: id }), onclick: closeDrawers, "data-key": id };
  const menu = opensMenu(name, [
    { label: "Rename", icon: "edit", run: rename },
    { label: "Delete", icon: "trash", run: remove },
  ]);
  return el(
    "li",
    {},
    el(
      "a",
      { ...link, "aria-current": isCurrent && "page" },
      el("span", {}, name),
      data && el("small", { class: "data" }, data),
      el("small", {}, `${counted(turns, "step")} · ${when(updated)}`),
    ),
    iconButton("more", `Rename or delete ${name}`, null, { ...menu, "data-key": `menu ${id}` }),
  );
}
