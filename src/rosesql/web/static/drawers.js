// On a narrow screen, the list of conversations and the timeline slide over the thread.

import { byId } from "./dom.js";

let opener = null;

function setOpen(control, isOpen) {
  byId(control.getAttribute("aria-controls")).classList.toggle("open", isOpen);
  control.ariaExpanded = String(isOpen);
  byId("scrim").hidden = !isOpen;
  document.querySelector("main").inert = isOpen;
  opener = isOpen ? control : null;
}

export function closeDrawers() {
  const control = opener;
  if (!control) return;
  setOpen(control, false);
  control.focus();
}

export function startDrawers() {
  for (const control of [byId("show-sidebar"), byId("show-timeline")]) {
    control.onclick = () => {
      setOpen(control, true);
      document.querySelector(".drawer.open button").focus();
    };
  }
  byId("scrim").onclick = closeDrawers;
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.target.closest("dialog")) closeDrawers();
  });
  addEventListener("resize", () => opener?.offsetParent || closeDrawers());
}
