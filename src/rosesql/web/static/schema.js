// The tables and columns of a source, as they were understood.

import { call, path } from "./api.js";
import { counted } from "./cells.js";
import { openDialog } from "./dialogs.js";
import { el, put, tableOf } from "./dom.js";
import { load } from "./notices.js";

const MOST_LISTED = 200;
const MOST_UNFOLDED = 3;

export function showSchema(source) {
  const content = el("div", { class: "stack" });
  openDialog("Schema", content, { wide: true });
  load(content, async () => browser(await call("GET", path`/sources/${source}/schema`)));
}

function browser(schema) {
  const list = el("div", { class: "schema" });
  const hint = "Find a table or a column";
  const search = el("input", {
    type: "search",
    "aria-label": hint,
    placeholder: hint,
    oninput: filter,
  });

  function filter() {
    const matches = ({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase());
    const found = schema.tables
      .map((table) => [table, [...table.columns, ...table.json_fields]])
      .map(([table, columns]) => [table, matches(table) ? columns : columns.filter(matches)])
      .filter(([, columns]) => columns.length);
    const unlisted = found.length - MOST_LISTED;
    put(
      list,
      found.slice(0, MOST_LISTED).map(([table, columns], index) => {
        const isOpen = index === 0 || found.length <= MOST_UNFOLDED;
        return tableEntry(table, columns, schema.foreign_keys, isOpen);
      }),
      unlisted > 0 &&
        el("p", { class: "empty" }, `${counted(unlisted, "more table")}. Search for one.`),
      !found.length && el("p", { class: "empty" }, "No table or column has that name."),
    );
  }

  filter();
  return [el("p", { class: "muted" }, schema.message), search, list];
}

function keysOf(column, table, foreignKeys) {
  const links = foreignKeys
    .filter((key) => key.table === table.name && key.columns.includes(column.name))
    .map((key) => {
      const target = key.target_columns[key.columns.indexOf(column.name)];
      return `→ ${key.target}.${target}${key.declared ? "" : " (inferred)"}`;
    });
  return [...(table.primary_key.includes(column.name) ? ["primary key"] : []), ...links];
}

function tableEntry(table, columns, foreignKeys, open) {
  const row = (column) => {
    const facts = [column.description, column.stored_as];
    const about = [...keysOf(column, table, foreignKeys), ...facts].filter(Boolean);
    const cells = [column.name, column.type.toLowerCase(), column.part, about.join(" · ")];
    return el("tr", {}, ...cells.map((text) => el("td", {}, text)));
  };
  const headings = ["Column", "Type", "Read as", "Notes"].map((name) =>
    el("th", { scope: "col" }, name),
  );
  const size = [
    table.is_view && "view",
    counted(table.columns.length, "column"),
    table.description,
    table.rows,
  ];
  return el(
    "details",
    { class: "card", open },
    el(
      "summary",
      {},
      el("strong", {}, table.name),
      el("small", {}, size.filter(Boolean).join(" · ")),
    ),
    el("div", { class: "table-scroll" }, tableOf(headings, columns.map(row))),
  );
}
