// One file in the editor of a data set: its part in the set, and how it is read.

import { button, field, iconButton, select } from "../controls.js";
import { el, redraw } from "../dom.js";
import { busy, noteList, problemBox } from "../notices.js";
import { factsOf } from "../sources.js";
import { formatOf, optionFields } from "./options.js";
import { previewTable } from "./preview.js";

const SHARED_ROWS = [
  ["", "Ask, if there are any"],
  ["once", "Count them once"],
  ["twice", "Count them twice"],
];

const labelOf = (draft) => [draft.name, ...factsOf([draft])].join(" · ");

/** `set` gives the drafts `before` this one, and can `remove` it or `redraw` every card. */
export function fileCard(draft, set, isOpen) {
  const [head, body] = [el("div", { class: "file-head" }), el("div", { class: "stack" })];
  const view = el("li", { class: "card file", "aria-label": draft.name }, head, body);
  let showsOptions = false;
  let drawn = {};
  const placing = el("div", { class: "fields" });
  const reading = el("div", { class: "stack" });
  body.append(placing, reading);

  function toggle() {
    isOpen = !isOpen;
    if (isOpen && !draft.preview && !draft.isReading) draft.read();
    else draw();
  }

  function draw() {
    const successor = set.successorOf(draft);
    const facts = [...factsOf([draft]), successor && "will be replaced"].filter(Boolean);
    const name = [el("strong", {}, draft.name), el("small", {}, facts.join(" · "))];
    const opener = { icon: "right", class: "quiet", "aria-expanded": String(isOpen) };
    redraw(
      head,
      button(name, toggle, { ...opener, "data-key": "open" }),
      draft.isReading && busy("Reading the file…"),
      iconButton("trash", `Remove ${draft.name}`, () => set.remove(draft), {
        "data-key": "remove",
      }),
    );
    redraw(placing, !draft.isHopeless && roleFields(draft, set));
    // What is being typed into the preview must outlast the reading of another file.
    const { preview, error } = draft;
    if (preview !== drawn.preview || error !== drawn.error || isOpen !== drawn.isOpen)
      drawReading();
    drawn = { preview, error, isOpen };
  }

  function drawReading() {
    const { preview, error } = draft;
    const format = formatOf(draft.name);
    const may = {
      types: format !== "parquet",
      rows: format === "delimited" || format === "workbook",
    };
    const [asked, others] = optionFields(draft);
    const ontoggle = ({ target }) => (showsOptions = target.open);
    redraw(
      reading,
      error && problem(draft),
      (error || isOpen) && asked,
      isOpen && preview?.tables.map((table) => previewTable(draft, table, may)),
      isOpen && preview && noteList(preview.notes),
      isOpen &&
        !draft.isHopeless &&
        (preview || error) &&
        others &&
        el("details", { open: showsOptions, ontoggle }, el("summary", {}, "More options"), others),
    );
  }

  if (draft.local || isOpen) queueMicrotask(() => draft.preview || draft.isReading || draft.read());
  return { view, draw };
}

function problem(draft) {
  const { error, reading, sheets } = draft;
  if (error.status !== 400)
    return problemBox(error, error.mayPass && button("Try again", () => draft.read()));
  const isCorrected = Object.keys(sheets).length > 0 || Object.values(reading).some(Boolean);
  const afresh = () => Object.assign(draft, { reading: {}, sheets: {} }).read();
  return problemBox({ message: error.message }, isCorrected && button("Read it afresh", afresh));
}

function haveOneLayout(one, other) {
  const layouts = ({ preview }) =>
    preview?.tables.map(({ columns }) => columns.toSorted().join()) ?? [];
  return layouts(one).some((layout) => layouts(other).includes(layout));
}

/** Whether a new file is more tables, takes another's place, or goes on from it. */
function roleFields(draft, set) {
  const others = draft.local ? set.before(draft) : [];
  const isFree = (other) => [undefined, draft].includes(set.successorOf(other));
  const replaceable = others.filter((other) => !other.local && isFree(other));
  const mayFit = (other) =>
    other === draft.continues || !other.local || haveOneLayout(other, draft);
  const continuable = others.filter(
    (other) => !other.continues && !other.replaces && mayFit(other),
  );
  const roles = [
    ["Add it as more tables", {}],
    ...replaceable.map((other) => [`Replace ${labelOf(other)}`, { replaces: other }]),
    ...continuable.map((other) => [`Add its rows to ${labelOf(other)}`, { continues: other }]),
  ];
  const holds = ([, { replaces = null, continues = null }]) =>
    replaces === draft.replaces && continues === draft.continues;
  const choices = roles.map(([label], at) => [String(at), label]);

  function setRole({ target }) {
    Object.assign(
      draft,
      { replaces: null, continues: null, mustChoose: false },
      roles[target.value][1],
    );
    set.redraw();
  }

  const role =
    draft.mustChoose || !roles.some(holds)
      ? select([["", "Choose…"], ...choices], "", { required: true })
      : select(choices, String(roles.findIndex(holds)));
  Object.assign(role, { onchange: setRole }).dataset.key = "role";
  const onchange = ({ target }) => (draft.shared_rows = target.value || null);
  const shared = select(SHARED_ROWS, draft.shared_rows ?? "", { onchange, "data-key": "shared" });
  const base = draft.continues ?? draft.replaces?.continues;
  return [
    roles.length > 1 && field("Replace or add", role),
    base && field(`Rows that are in ${base.name} too`, shared),
  ];
}
