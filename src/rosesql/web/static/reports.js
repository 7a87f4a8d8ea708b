// Saved reports: save an answer, list them, run one with new values, delete one.

import { call, path } from "./api.js";
import { button, checkbox, field, iconButton, select } from "./controls.js";
import { confirmDeletion, formDialog, openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { load, toast } from "./notices.js";
import { sources } from "./sources.js";
import { plainReplyView } from "./table.js";

export function saveReport(conversation, turn) {
  const name = el("input", { required: true, maxlength: 60, autocomplete: "off" });
  const replace = checkbox("Replace a report of this name");

  async function submit() {
    const report = { name: name.value.trim(), overwrite: replace.control.checked };
    await call("POST", "/reports", { ...report, conversation: conversation.id, turn: turn.number });
    toast(`Saved “${report.name}”. Run it from Saved reports.`);
  }

  const about = el("p", { class: "muted" }, "A report runs again with new dates, values or data.");
  const content = [about, field("Name", name, "Letters, digits, spaces, _ and -."), replace];
  formDialog({ title: "Save as a report", content, verb: "Save", submit });
}

export function showReports(source) {
  const content = el("div", {});
  const refresh = () =>
    load(content, async () => {
      const reports = await call("GET", "/reports");
      if (!reports.length) {
        return el("p", { class: "empty" }, "No reports yet. Choose “Save report” on an answer.");
      }
      return el(
        "ul",
        { class: "reports" },
        reports.map((report) => entry(report, source, refresh)),
      );
    });
  openDialog("Saved reports", content);
  refresh();
}

function entry(report, source, refresh) {
  const { name, reading, error } = report;
  const remove = () =>
    confirmDeletion(`Delete “${name}”?`, "The report cannot be brought back.", async () => {
      await call("DELETE", path`/reports/${name}`);
      refresh();
    });
  return el(
    "li",
    {},
    el("div", {}, el("strong", {}, name), el("small", {}, error ?? reading)),
    !error && button("Open", () => showReport(report, source), { "aria-label": `Open ${name}` }),
    iconButton("trash", `Delete ${name}`, remove),
  );
}

function parameterField([name, saved]) {
  const isList = Array.isArray(saved);
  const text = isList ? saved.join("\n") : String(saved);
  const control = isList ? el("textarea", { rows: 2 }, text) : el("input", { value: text });
  return {
    view: field(name.replaceAll("_", " "), control, isList && "One on each line."),
    // What is untouched is not sent, so that it keeps its saved type.
    change: () =>
      control.value !== text && [
        name,
        isList ? control.value.split("\n").filter(Boolean) : control.value,
      ],
  };
}

function showReport({ name, parameters, source: savedFrom }, source) {
  const fields = Object.entries(parameters).map(parameterField);
  const data = select(
    sources.map(({ id, label }) => [id, label]),
    savedFrom ?? source,
  );
  const result = el("div", { class: "stack", "aria-live": "polite" });

  function run(event) {
    event?.preventDefault();
    const values = Object.fromEntries(fields.map(({ change }) => change()).filter(Boolean));
    const request = { source: data.value, values };
    load(result, async () =>
      plainReplyView(await call("POST", path`/reports/${name}/run`, request)),
    );
  }

  const form = el(
    "form",
    { class: "parameters", onsubmit: run },
    fields.map(({ view }) => view),
    sources.length > 1 && field("Data", data),
    el("button", { class: "primary" }, "Run"),
  );
  openDialog(name, el("div", { class: "stack" }, form, result), { wide: true });
  run();
}
