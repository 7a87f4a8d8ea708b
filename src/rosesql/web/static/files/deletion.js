// Deletes a data set, after saying what goes with it.

import { goTo } from "../address.js";
import { call, path } from "../api.js";
import { counted } from "../cells.js";
import { checkbox } from "../controls.js";
import { formDialog } from "../dialogs.js";
import { bullets, el } from "../dom.js";

export async function deleteSource({ id, name, label }) {
  const about = async (route) => (await call("GET", route)).filter(({ source }) => source === id);
  const [conversations, reports] = await Promise.all(["/conversations", "/reports"].map(about));
  const keep = checkbox("Keep their answers, to read only", { checked: true });
  const listed = (lead, names) => names.length > 0 && el("div", {}, lead, bullets(names));
  const reportNames = reports.map((report) => report.name);
  const titles = conversations.map(({ title, turns }) => `${title} (${counted(turns, "step")})`);
  const content = [
    el("p", {}, `${label}. The server’s copy cannot be brought back.`),
    listed("These reports will need other data:", reportNames),
    listed("These conversations go with it:", titles),
    conversations.length > 0 && keep,
  ];

  async function submit() {
    await call("DELETE", path`/sources/${id}?keep_answers=${keep.control.checked}`);
    goTo({});
  }

  formDialog({ title: `Delete ${name}?`, content, verb: "Delete", submit });
}
