// The query of a turn, to copy or to edit.

import { button } from "./controls.js";
import { el, put } from "./dom.js";
import { recall, remember } from "./memory.js";
import { toast, toasting } from "./notices.js";

const TITLES = { mongodb: "MongoDB", cypher: "Cypher" };
const QUOTED = /('(?:[^']|'')*'|"[^"]*"|`[^`]*`|--.*|\/\*[^]*?\*\/)/;
const CLAUSE =
  / (?=(?:FROM|(?:LEFT |RIGHT |FULL |CROSS )?JOIN|WHERE|GROUP BY|HAVING|ORDER BY|LIMIT|UNION|INTERSECT|EXCEPT)\b)(?<!(?:LEFT|RIGHT|FULL|CROSS|OUTER|INNER|DISTINCT) )/g;

/** Starts each clause on a line. Only spaces outside quotes change, so it is the same query. */
function onLines(sql) {
  // Whether a backslash ends a string depends on the dialect.
  if (/[\n\\]/.test(sql)) return sql;
  const pieces = sql.split(QUOTED);
  return pieces.map((piece, index) => (index % 2 ? piece : piece.replace(CLAUSE, "\n"))).join("");
}

function copyButton(code, what) {
  async function copy() {
    // Browsers give no clipboard to a plain-HTTP page on another machine.
    getSelection().selectAllChildren(code);
    if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
    else if (!document.execCommand("copy")) throw new Error("Copy the selected text yourself.");
    getSelection().removeAllRanges();
    toast(`Copied the ${what}.`);
  }
  return button("Copy", toasting(copy), { icon: "copy" });
}

/** The name of the reply's language, unless that is SQL. */
export function nativeTitle({ language }) {
  return language && language !== "sql" ? (TITLES[language] ?? language) : null;
}

/** It is made from the SQL, so only that can be edited. */
export function nativePanel(query) {
  const code = el("pre", {}, query);
  return el("div", { class: "sql" }, code, el("div", { class: "row" }, copyButton(code, "query")));
}

/** What was typed into a turn's editor and not yet run. */
export const sqlDraft = (turnRoute) => recall(`sql ${turnRoute}`);

export function sqlPanel(sql, act, turnRoute) {
  const keepDraft = (draft) => remember(`sql ${turnRoute}`, draft);
  const text = onLines(sql);
  const panel = el("div", { class: "sql" });
  const rows = Math.min(text.split("\n").length + 2, 16);
  const oninput = () => keepDraft(editor.value);
  const attributes = { "aria-label": "SQL", spellcheck: "false", rows, oninput };
  const editor = el("textarea", attributes, sqlDraft(turnRoute) || text);
  const run = toasting(async () => {
    const outcome = act({ type: "sql", sql: editor.value }, "Edited SQL");
    // This turn must show its own query again. The edit is still there behind "Edit".
    showCode();
    if (!(await outcome)) keepDraft(null);
  });
  const edit = button("Edit", () => (showEditor(), editor.focus()), { icon: "edit" });
  const code = el("pre", {}, text);

  function showCode() {
    put(panel, code, el("div", { class: "row" }, copyButton(code, "SQL"), edit));
  }

  function showEditor() {
    const cancel = button("Cancel", () => {
      editor.value = text;
      keepDraft(null);
      showCode();
      edit.focus();
    });
    const hint = el("small", {}, "Ctrl+Enter runs it. It can only read.");
    put(
      panel,
      editor,
      el("div", { class: "row" }, button("Run", run, { class: "primary" }), cancel, hint),
    );
  }

  editor.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
  if (sqlDraft(turnRoute)) showEditor();
  else showCode();
  return panel;
}
