// The confirmed answers and remembered choices of a source: list them, withdraw one.

import { call, path } from "./api.js";
import { iconButton } from "./controls.js";
import { formDialog, openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { load } from "./notices.js";

const KINDS = { own: "Confirmed", shared: "The team’s", choice: "Chosen" };

export function showConfirmed(source, onWithdrawn) {
  const content = el("div", {});
  const route = path`/sources/${source}/confirmed`;

  function entry({ id, question, kind, reading, fault }) {
    const withdraw = () =>
      formDialog({
        title: "Withdraw this answer?",
        content: el("p", {}, `“${question}” will be read afresh.`),
        verb: "Withdraw",
        submit: () => call("DELETE", `${route}/${id}`).then(refresh).then(onWithdrawn),
      });
    const about = el("small", {}, `${KINDS[kind]}: ${fault ?? reading}`);
    const remove = iconButton("trash", `Withdraw ${question}`, withdraw);
    return el("li", {}, el("div", {}, el("strong", {}, question), about), remove);
  }

  const refresh = () =>
    load(content, async () => {
      const answers = await call("GET", route);
      if (answers.length) return el("ul", { class: "reports" }, answers.map(entry));
      return el("p", { class: "empty" }, "Nothing yet. Choose “Confirm” on a right answer.");
    });
  openDialog("Confirmed answers", content);
  refresh();
}
