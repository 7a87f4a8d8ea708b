// Takes files that are dropped on the page, or picked.

import { byId } from "./dom.js";

export const pickFiles = () => byId("file").click();

/** `take` is given a list of one file or more. */
export function startUploads(take) {
  const [input, target] = [byId("file"), byId("drop-target")];
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  input.onchange = () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  };
  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    // Under a dialog it would never learn that the drag has left.
    target.hidden = Boolean(document.querySelector("dialog"));
  });
  target.ondragleave = () => (target.hidden = true);
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  });
}
