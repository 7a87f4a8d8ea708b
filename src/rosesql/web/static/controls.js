// Icons, buttons and labelled fields.

import { el, svg } from "./dom.js";

const ICONS = {
  alert: "M8 5v3.5M8 11v.1M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8",
  back: "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  bookmark: "M4 2.5h8v11l-4-2.8-4 2.8z",
  branch: "M4.5 2v12M4.5 11c0-4 7-2 7-6.5M9.5 5.5l2-2.3 2 2.3",
  changed: "M2.5 9.5C4 5 6 5 8 8s4 3 5.5-1.5",
  check: "M3 8.5l3.2 3.2L13 4.8",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3",
  database:
    "M3 4c0-2.6 10-2.6 10 0v8c0 2.6-10 2.6-10 0zM3 4c0 2.6 10 2.6 10 0M3 8c0 2.6 10 2.6 10 0",
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
  edit: "M2.5 13.5l.7-3.2L11 2.5 13.5 5l-7.8 7.8z",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
  kept: "M3.5 6h9M3.5 10h9",
  leave: "M6.5 2.5h-4v11h4M6.5 8h7M10.8 5.2 13.6 8l-2.8 2.8",
  left: "M10 3.5 5.5 8l4.5 4.5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  minus: "M3.5 8h9",
  more: "M3 8h.6M7.7 8h.6M12.4 8h.6",
  only: "M2.5 3h11L9.5 8.2v4L6.5 13.5V8.2z",
  plus: "M8 3.5v9M3.5 8h9",
  right: "M6 3.5 10.5 8 6 12.5",
  rows: "M2.5 3h11v10h-11zM2.5 6.4h11M2.5 9.7h11",
  send: "M8 13V3M3.7 7.2 8 3l4.3 4.2",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  stop: "M4.5 4.5h7v7h-7z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  upload: "M8 11V3M4.8 5.8 8 2.6l3.2 3.2M3 13.5h10",
};

export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

export function button(label, onclick, { icon: name, ...attributes } = {}) {
  return el("button", { type: "button", onclick, ...attributes }, name && icon(name), label);
}

export function iconButton(name, label, onclick, attributes = {}) {
  const named = { class: "quiet square", icon: name, "aria-label": label, title: label };
  return button("", onclick, { ...named, ...attributes });
}

export function field(label, control, hint) {
  const labelled = el("label", {}, el("span", {}, label), control);
  return el("div", { class: "field" }, labelled, hint && el("small", {}, hint));
}

export function checkbox(label, attributes) {
  return el("label", { class: "check" }, el("input", { type: "checkbox", ...attributes }), label);
}

/** `choices` are pairs of a value and its label. */
export function select(choices, chosen, attributes = {}) {
  const option = ([value, label]) => el("option", { value, selected: value === chosen }, label);
  return el("select", attributes, choices.map(option));
}
