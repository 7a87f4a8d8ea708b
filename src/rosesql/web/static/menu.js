// A small menu beside a control, or at the pointer.

import { button } from "./controls.js";
import { el, rove } from "./dom.js";
import { toasting } from "./notices.js";

const GAP = 6;

/** `items` are `{label, icon, run}`; those that are false are left out. */
export function openMenu(anchor, title, items, click) {
  const choice = ({ label, icon, run }) =>
    button(
      label,
      toasting(() => (dismiss(), run())),
      { icon, role: "menuitem", class: "quiet" },
    );
  const menu = el(
    "div",
    { class: "menu", role: "menu", popover: "auto", "aria-label": title },
    el("p", { "aria-hidden": "true" }, title),
    items.filter(Boolean).map(choice),
  );

  function dismiss() {
    menu.remove();
    anchor.focus({ preventScroll: true });
  }

  menu.addEventListener("toggle", (event) => event.newState === "closed" && menu.remove());
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" && event.key !== "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    dismiss();
  });
  rove(menu, "button", { ArrowDown: 1, ArrowUp: -1 });
  // Whatever is outside an open dialog is inert.
  (anchor.closest("dialog") ?? document.body).append(menu);
  menu.showPopover();
  place(menu, click ? new DOMRect(click.clientX, click.clientY) : anchor.getBoundingClientRect());
  menu.querySelector("button").focus();
}

function place(menu, near) {
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = near.bottom + height + 2 * GAP < innerHeight;
  menu.style.left = `${Math.max(GAP, Math.min(near.left, innerWidth - width - GAP))}px`;
  menu.style.top = `${Math.max(GAP, fitsBelow ? near.bottom + GAP : near.top - height - GAP)}px`;
}

/** The attributes of a button that opens a menu. */
export function opensMenu(title, items) {
  return {
    "aria-haspopup": "menu",
    onclick: (event) => openMenu(event.currentTarget, title, items),
  };
}
