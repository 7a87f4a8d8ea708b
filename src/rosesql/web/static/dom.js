// Builds elements. A string child is always a text node, so data never becomes markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return put(node, children);
}

/** Replaces the children. Lists are flattened; null, false and "" are left out. */
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** `headings` are `th` elements, and `rows` are `tr` elements. */
export function tableOf(headings, rows, attributes = {}) {
  const head = el("thead", {}, el("tr", {}, headings));
  return el("table", attributes, head, el("tbody", {}, rows));
}

export function bullets(texts) {
  const items = texts.map((text) => el("li", {}, text));
  return el("ul", { class: "listed" }, items);
}

export const byId = (id) => document.getElementById(id);

/** Replaces the children, and gives the focus back to the control with the same `data-key`. */
export function redraw(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  put(node, children);
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/** Makes many items one stop for Tab. `steps` maps a key to how far it moves among them. */
export function rove(container, selector, steps) {
  const items = [...container.querySelectorAll(selector)];
  const makeStop = (stop) => items.forEach((item) => (item.tabIndex = item === stop ? 0 : -1));
  makeStop(items[0]);
  container.addEventListener("keydown", (event) => {
    const from = items.indexOf(event.target);
    const to = { Home: 0, End: items.length - 1 }[event.key] ?? from + steps[event.key];
    if (from < 0 || Number.isNaN(to)) return;
    event.preventDefault();
    if (!items[to]) return;
    makeStop(items[to]);
    items[to].focus();
  });
}

/** The attributes with which a cell or a shape answers a click, Enter and Space as a button does. */
export function pressable(press) {
  return {
    "aria-haspopup": "menu",
    // A drag that selects text ends in a click too.
    onclick: (event) =>
      (getSelection().isCollapsed || !event.currentTarget.contains(getSelection().anchorNode)) &&
      press(event.currentTarget, event),
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      press(event.currentTarget);
    },
  };
}
