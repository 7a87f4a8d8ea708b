// An empty conversation: which data to ask about, and questions to start with.

import { goTo } from "./address.js";
import { call, path } from "./api.js";
import { focusComposer } from "./composer.js";
import { button, iconButton, select } from "./controls.js";
import { el } from "./dom.js";
import { deleteSource } from "./files/deletion.js";
import { editFiles } from "./files/editor.js";
import { load, toasting } from "./notices.js";
import { factsOf, sourceOf, sources } from "./sources.js";
import { pickFiles } from "./upload.js";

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
  const pick = button("pick them", pickFiles, { class: "link" });
  return el(
    "section",
    { class: "welcome" },
    el("img", { src: "static/icon.svg", alt: "", width: 44, height: 44 }),
    el("h2", {}, `Ask about ${source.name}`),
    el("p", {}, "Every answer shows how it was understood, and you can change any part of it."),
    source.uploaded && howItWasRead(source),
    starters,
    sources.length > 1 && sourceChoice(source),
    el("p", {}, "Or drop CSV files or workbooks here, or ", pick),
  );
}

/** Which files it holds, how they are joined, and what the reader left out or had to guess. */
function howItWasRead({ id, files }) {
  const notes = el("div", {});
  load(notes, async () => {
    const { message, foreign_keys: keys } = await call("GET", path`/sources/${id}/schema`);
    const join = ({ table, columns, target }) =>
      el("p", {}, `${table} is joined to ${target} by ${columns.join(" and ")}.`);
    return [keys.map(join), el("p", { class: "muted" }, message)];
  });
  const file = (each) =>
    el("li", {}, el("strong", {}, each.name), ` · ${factsOf([each]).join(" · ")}`);
  const edit = button("See, correct or add files", () => editFiles(id), { class: "link" });
  return el("div", { class: "file-notes" }, el("ul", {}, files.map(file)), notes, edit);
}

function sourceChoice(source) {
  const onchange = (event) => goTo({ source: event.target.value });
  const choice = select(
    sources.map(({ id, label }) => [id, label]),
    source.id,
    { onchange },
  );
  const remove = toasting(() => deleteSource(source));
  return el(
    "div",
    { class: "row data-choice" },
    el("label", { class: "check" }, el("span", { class: "muted" }, "Data"), choice),
    source.uploaded && iconButton("trash", `Delete ${source.name}`, remove),
  );
}
