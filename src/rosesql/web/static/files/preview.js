// One table of a file as it was read, with the controls that correct it.

import { counted } from "../cells.js";
import { button, field, select } from "../controls.js";
import { el, tableOf } from "../dom.js";

const TYPES = ["text", "number", "date"];
const NUMBERS = /^(number|.*int.*|decimal|double|float)$/;

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** `may` says whether its `types` and its `rows` can be corrected. */
export function previewTable(draft, table, may) {
  const { sheet, columns, types, lines } = table;
  const corrections = draft.correctionsOf(sheet);
  const correct = (change) => draft.correct(sheet, change);
  const key = (name) => ({ "data-key": `${name} of ${sheet} ${columns[0]}` });

  const alignment = (at) => NUMBERS.test(types[at]) && "number";

  function heading(name, at) {
    const chosen = TYPES.find((type) => type === corrections.types[name]) ?? types[at];
    const choices = [...new Set([...TYPES, types[at]])].map((type) => [type, capitalised(type)]);
    // A type that cannot be chosen is the one that was found, and so undoes the choice.
    const onchange = ({ target: { value } }) =>
      correct((now) => ({ types: { ...now.types, [name]: TYPES.find((type) => type === value) } }));
    const attributes = { "aria-label": `Type of ${name}`, onchange, ...key(`type ${name}`) };
    const type = may.types ? select(choices, chosen, attributes) : el("small", {}, types[at]);
    return el(
      "th",
      { scope: "col", class: alignment(at) },
      el("span", { title: name }, name),
      type,
    );
  }

  function setKept(row, isKept) {
    const [undone, done] = isKept ? ["drop_rows", "keep_rows"] : ["keep_rows", "drop_rows"];
    correct((now) =>
      now[undone].includes(row)
        ? { [undone]: now[undone].filter((other) => other !== row) }
        : { [done]: [...now[done], row] },
    );
  }

  function line({ row, kind, cells, why }, at) {
    const keeping = el("input", {
      type: "checkbox",
      checked: kind === "record",
      "aria-label": `Keep row ${row}`,
      onchange: ({ target }) => setKept(row, target.checked),
      ...key(`row ${row}`),
    });
    const remark = kind === "header" ? "Header" : why && capitalised(why.replace(/^(as|of) /, ""));
    const label = el("label", { class: "check" }, may.rows && kind !== "header" && keeping, row);
    const cell = (text, at) => el("td", { class: alignment(at) }, text);
    const followsGap = at > 0 && row > lines[at - 1].row + 1;
    return el(
      "tr",
      { class: `${kind.replace(" ", "-")} ${followsGap ? "after-gap" : ""}` },
      el("th", { scope: "row" }, label, remark && el("small", {}, remark)),
      cells.map(cell),
    );
  }

  const size = [counted(table.rows, "row"), table.left_out && `${table.left_out} left out`];
  const headings = [el("th", { scope: "col" }, "Row"), columns.map(heading)];
  const named = { "aria-label": `How ${sheet || draft.name} is read` };
  const found = lines.find(({ kind }) => kind === "header")?.row ?? 0;
  const title = [sheet && el("strong", {}, `${sheet} `), size.filter(Boolean).join(", ")];
  const fields = may.rows && rowFields(corrections, found, { correct, setKept, key });
  return el(
    "section",
    { class: "preview" },
    el("div", { class: "preview-head" }, el("p", {}, title), fields),
    el("div", { class: "table-scroll", tabindex: 0 }, tableOf(headings, lines.map(line), named)),
  );
}

function rowFields({ header_row, keep_rows, drop_rows }, found, { correct, setKept, key }) {
  const numberIn = ({ target }) => (/^\s*\d+\s*$/.test(target.value) ? Number(target.value) : null);
  // A number field's arrows would apply each number that they pass.
  const header = el("input", {
    inputmode: "numeric",
    value: header_row ?? found,
    title: "0 if there is none",
    onchange: (event) => correct(() => ({ header_row: numberIn(event) })),
    ...key("header"),
  });
  const drop = el("input", {
    inputmode: "numeric",
    onchange: (event) => numberIn(event) > 0 && setKept(numberIn(event), false),
    ...key("drop"),
  });
  const isCorrected = header_row !== null || keep_rows.length + drop_rows.length > 0;
  const reset = () => correct(() => ({ header_row: null, keep_rows: [], drop_rows: [] }));
  return [
    isCorrected && button("Reset rows", reset, { class: "link" }),
    field("Header row", header),
    field("Leave out row", drop),
  ];
}
