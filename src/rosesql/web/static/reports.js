// Saved reports: save an answer, list them, run one with new values, delete one.

import { goTo } from "./address.js";
import { call, fetchFile, path } from "./api.js";
import { button, checkbox, field, iconButton, select } from "./controls.js";
import { confirmDeletion, formDialog, openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { download } from "./download.js";
import { load, toast } from "./notices.js";
import { sourceOf, sources } from "./sources.js";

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

export function showReports() {
  const content = el("div", {});
  const refresh = () =>
    load(content, async () => {
      const reports = await call("GET", "/reports");
      if (!reports.length) {
        return el("p", { class: "empty" }, "No reports yet. Choose “Save report” on an answer.");
      }
      const ready = reports.filter(({ source }) => source);
      const entries = reports.map((report) => entry(report, refresh, () => dialog.close()));
      return [
        el("ul", { class: "reports" }, entries),
        ready.length > 1 && button("Run as one review", () => showReview(ready), { icon: "download" }),
      ];
    });
  const dialog = openDialog("Saved reports", content);
  refresh();
}

function entry(report, refresh, close) {
  const { name, reading, error } = report;
  const data = error ? "" : `Data: ${sourceOf(report.source)?.label ?? "not here"}`;
  const remove = () =>
    confirmDeletion(`Delete “${name}”?`, "The report cannot be brought back.", async () => {
      await call("DELETE", path`/reports/${name}`);
      refresh();
    });
  return el(
    "li",
    {},
    el("div", {}, el("strong", {}, name), el("small", {}, error ?? reading), el("small", {}, data)),
    !error && button("Open", () => showReport(report, close), { "aria-label": `Open ${name}` }),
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

/** The result is the first turn of a new conversation, so it has all that an answer has. */
function showReport({ name, parameters, source: savedFrom }, close) {
  const fields = Object.entries(parameters).map(parameterField);
  const choices = sources.map(({ id, label }) => [id, label]);
  const data = select(savedFrom ? choices : [["", "Choose…"], ...choices], savedFrom ?? "", {
    required: true,
  });

  async function submit() {
    const values = Object.fromEntries(fields.map(({ change }) => change()).filter(Boolean));
    const { id } = await call("POST", "/conversations", { source: data.value });
    try {
      await call("POST", path`/conversations/${id}/turns`, { type: "report", name, values });
    } catch (error) {
      await call("DELETE", path`/conversations/${id}`);
      throw error;
    }
    close();
    goTo({ conversation: id });
  }

  const hint = !savedFrom && "The data that this report was saved from is not here.";
  const content = [...fields.map(({ view }) => view), field("Data", data, hint)];
  formDialog({ title: name, content, verb: "Run", submit });
}

function showReview(reports) {
  const boxes = reports.map(({ name }) => checkbox(name, { value: name, checked: true }));

  async function submit() {
    const chosen = boxes.map(({ control }) => control).filter(({ checked }) => checked);
    if (!chosen.length) throw new Error("Choose one report or more.");
    const names = new URLSearchParams(chosen.map(({ value }) => ["name", value]));
    download(await fetchFile(`/reports/review?${names}`), "Review", "xlsx");
  }

  const about = el("p", { class: "muted" }, "Each runs on its own data, and gets a sheet.");
  formDialog({ title: "One workbook", content: [about, boxes], verb: "Download", submit });
}
