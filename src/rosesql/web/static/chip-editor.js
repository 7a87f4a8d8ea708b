// Changes the operator and the values of a chip.

import { button, field, select } from "./controls.js";
import { formDialog } from "./dialogs.js";
import { el, put } from "./dom.js";

const MOST_OFFERED = 8;
const LIST = Infinity;
/** Each operator in words, and how many values it takes. */
const OPERATORS = {
  "=": ["is", LIST],
  "!=": ["is not", LIST],
  "<": ["is below", 1],
  "<=": ["is at most", 1],
  ">": ["is above", 1],
  ">=": ["is at least", 1],
  between: ["is between", 2],
  like: ["is like", 1],
  "not like": ["is not like", 1],
  is: ["is missing", 0],
  "is not": ["is not missing", 0],
  ascending: ["lowest first", 0],
  descending: ["highest first", 0],
};

export function editChip({ at, label, evidence, editor }, act) {
  const choices = editor.operators.map((name) => [name, OPERATORS[name][0]]);
  const operator = select(choices, editor.operator, { onchange: showValues });
  const suggestions = editor.suggestions.map((value) => el("option", { value }));
  const newInput = (value) => el("input", { value, list: "suggestions", autocomplete: "off" });
  const inputs = editor.values.map((value) => newInput(String(value)));
  const valueFields = el("div", { class: "stack" });

  // A field's own list hides whatever does not match its text, so a few are always in view.
  const offered = editor.suggestions
    .slice(0, MOST_OFFERED)
    .map((value) => button(value, () => (inputs.at(-1).value = value)));

  // Only a limit has a single operator, and it is one number.
  const valuesTaken = () => (choices.length === 1 ? 1 : OPERATORS[operator.value][1]);

  function showValues() {
    const taken = valuesTaken();
    const count = taken === LIST ? Math.max(inputs.length, 1) : taken;
    while (inputs.length < count) inputs.push(newInput(""));
    const name = (index) =>
      count === 1 ? "Value" : taken === 2 ? ["From", "To"][index] : `Value ${index + 1}`;
    put(
      valueFields,
      inputs.slice(0, count).map((input, index) => field(name(index), input)),
      taken === LIST && offered.length > 0 && el("div", { class: "row suggested" }, offered),
      taken === LIST && button("Add a value", addValue, { icon: "plus", class: "quiet" }),
    );
  }

  function addValue() {
    inputs.push(newInput(""));
    showValues();
    inputs.at(-1).focus();
  }

  /** A value that is refused leaves the editor open, with what was typed. */
  async function submit() {
    const taken = valuesTaken();
    const typed = inputs.slice(0, taken).map((input) => input.value);
    const values = taken === LIST && typed.length > 1 ? typed.filter(Boolean) : typed;
    const action = { type: "edit", at, operator: operator.value, values };
    const setback = await act(action, `Change ${label}`);
    if (!setback?.error || !valueFields.isConnected) return;
    setback.dismiss();
    throw setback.error;
  }

  showValues();
  formDialog({
    title: `Edit: ${label}`,
    content: [
      el("p", { class: "muted" }, evidence),
      choices.length > 1 &&
        field(editor.operators.includes("ascending") ? "Order" : "Condition", operator),
      valueFields,
      el("datalist", { id: "suggestions" }, suggestions),
    ],
    verb: "Apply",
    submit,
  });
  inputs[0]?.focus();
  inputs[0]?.select();
}
