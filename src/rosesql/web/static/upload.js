// Adds a file as a source, by dropping or picking it.

import { goTo } from "./address.js";
import { call } from "./api.js";
import { field, select } from "./controls.js";
import { formDialog, openDialog } from "./dialogs.js";
import { byId, el, put } from "./dom.js";
import { busy, problemBox, toast } from "./notices.js";
import { refreshSources } from "./sources.js";

const DETECT = ["", "Work it out"];
const OPTIONS = {
  date_order: {
    label: "Date order",
    control: () =>
      select([DETECT, ["dmy", "Day first (31/01/2025)"], ["mdy", "Month first (01/31/2025)"]]),
  },
  decimal: {
    label: "Decimal mark",
    control: () => select([DETECT, ["point", "Point (1,234.5)"], ["comma", "Comma (1.234,5)"]]),
  },
  encoding: { label: "Encoding", control: () => el("input", { placeholder: "Such as cp1252" }) },
  separator: {
    label: "Separator",
    control: () => el("input", { placeholder: "One character, or tab" }),
  },
  header_row: {
    label: "Header row",
    control: () => el("input", { type: "number", min: 0, placeholder: "From 1, or 0 for none" }),
  },
  total_rows: {
    label: "Rows of sums",
    control: () => select([DETECT, ["drop", "Leave them out"], ["keep", "Keep them as records"]]),
  },
  blank_labels: {
    label: "Blank labels",
    control: () => select([DETECT, ["fill", "Repeat the name above"], ["keep", "Leave them blank"]]),
  },
  include_hidden: {
    label: "Hidden sheets and columns",
    control: () => select([["", "Leave them out"], ["true", "Read them"]]),
  },
};

export const pickFile = () => byId("file").click();

async function send(file, options) {
  const query = new URLSearchParams({ name: file.name, ...options });
  const { id } = await call("POST", `/sources?${query}`, file);
  await refreshSources();
  goTo({ source: id });
}

async function upload(file) {
  const content = el("div", { role: "status" }, busy("Reading the file…"));
  const dialog = openDialog(file.name, content);
  try {
    await send(file, {});
    dialog.close();
  } catch (error) {
    if (error.status !== 400 && dialog.open) return put(content, problemBox(error));
    dialog.close();
    askForOptions(file, error.message);
  }
}

function askForOptions(file, problem) {
  const controls = Object.entries(OPTIONS).map(([name, { label, control }]) => {
    const isNamed = problem.replaceAll("-", "_").includes(name);
    return { name, label, isNamed, input: control() };
  });
  const fields = (named) =>
    controls
      .filter(({ isNamed }) => isNamed === named)
      .map(({ label, input }) => field(label, input));
  const others = el("div", { class: "stack" }, fields(false));
  const given = () =>
    controls.filter(({ input }) => input.value).map(({ name, input }) => [name, input.value]);
  formDialog({
    title: `How should ${file.name} be read?`,
    content: [fields(true), el("details", {}, el("summary", {}, "More options"), others)],
    // The fields stand for the flags that the reader asks for.
    problem: problem.replace(/ Pass --.*$/, ""),
    verb: "Read the file",
    submit: () => send(file, Object.fromEntries(given())),
  });
}

export function startUploads() {
  const [input, target] = [byId("file"), byId("drop-target")];
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  input.onchange = () => {
    if (input.files.length) upload(input.files[0]);
    input.value = "";
  };
  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.hidden = false;
  });
  target.ondragleave = () => (target.hidden = true);
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    const { files } = event.dataTransfer;
    if (files.length === 1) upload(files[0]);
    else toast("Drop one file at a time.");
  });
}
