// An empty conversation: which data to ask about, and questions to start with.

import { goTo } from "./address.js";
import { call, path } from "./api.js";
import { focusComposer } from "./composer.js";
import { button, iconButton, select } from "./controls.js";
import { confirmDeletion } from "./dialogs.js";
import { el } from "./dom.js";
import { load } from "./notices.js";
import { refreshSources, sourceOf, sources } from "./sources.js";
import { pickFile } from "./upload.js";

export function welcome(conversation) {
  const source = sourceOf(conversation.source);
  const starters = el("div", {
    class: "starters",
    role: "group",
    "aria-label": "Questions to start with",
  });
  const ask = (text) => () => (conversation.act({ type: "ask", text }, text), focusComposer());
  load(starters, async () => {
    const questions = await call("GET", path`/sources/${conversation.source}/starters`);
    return questions.map((text) => button(text, ask(text)));
  });
  return el(
    "section",
    { class: "welcome" },
    el("img", { src: "static/icon.svg", alt: "", width: 44, height: 44 }),
    el("h2", {}, `Ask about ${source?.name ?? "your data"}`),
    el("p", {}, "Every answer shows how it was understood, and you can change any part of it."),
    source?.uploaded && howItWasRead(source),
    starters,
    sources.length > 1 && sourceChoice(source),
    el(
      "p",
      {},
      "Or drop a CSV file or a workbook here, or ",
      button("pick one", pickFile, { class: "link" }),
      ".",
    ),
  );
}

/** The reader says here which rows it left out, and what it had to guess. */
function howItWasRead({ id }) {
  const notes = el("div", { class: "file-notes" });
  load(notes, async () => (await call("GET", path`/sources/${id}/schema`)).message);
  return notes;
}

function sourceChoice(source) {
  const onchange = (event) => goTo({ source: event.target.value });
  const choice = select(
    sources.map(({ id, name }) => [id, name]),
    source?.id,
    { onchange },
  );
  const remove = () =>
    confirmDeletion(
      `Delete ${source.name}?`,
      "The server’s copy and its conversations are deleted.",
      async () => {
        await call("DELETE", path`/sources/${source.id}`);
        await refreshSources();
        goTo({});
      },
    );
  return el(
    "div",
    { class: "row" },
    el("label", { class: "check" }, el("span", { class: "muted" }, "Data"), choice),
    source?.uploaded && iconButton("trash", `Delete ${source.name}`, remove),
  );
}
