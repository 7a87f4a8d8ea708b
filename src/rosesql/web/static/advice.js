// The server's messages also serve the terminal, so their advice may name a flag or a command.
// Here it becomes advice that someone with only the page can take.

const TERMINAL =
  /(?<![\w-])--[a-z][a-z-]+|(?:`|: )rosesql [a-z]+|\bpip install\b|\bROSESQL_[A-Z_]+|\bpass a GGUF/i;
const READING_FLAG =
  /--(date-order|decimal|encoding|separator|header-row|total-rows|blank-labels|include-hidden)\b/g;
const QUOTED = /"[^"]*"|(?<!\w)'[^']*'(?!\w)/g;
const SENTENCE_END = /(?<=[.?]) (?=[A-Z`])/g;
const CLAUSE_END = /; |, or /g;
const REWORDED = [
  ["`rosesql schema` lists", "Schema lists"],
  ["with: rosesql schema", "under Schema"],
  ["See: rosesql report list", "Choose one under Saved reports."],
  ["Open it with --db instead", "Choose Add files instead"],
  ["Pass a file that holds", "Choose a file that holds"],
];

/** What is quoted is the user's own text, and so is never taken for advice. */
const masked = (text) => text.replace(QUOTED, (quote) => "_".repeat(quote.length));

/** The reading options that a message asks for, by their names in the API. */
export function optionsNamed(message) {
  return [...masked(message).matchAll(READING_FLAG)].map(([, flag]) => flag.replaceAll("-", "_"));
}

function split(text, ends) {
  const starts = [0, ...[...masked(text).matchAll(ends)].map(({ index }) => index)];
  return starts.map((start, at) => text.slice(start, starts[at + 1]));
}

function withoutAdvice(sentence) {
  const clauses = split(sentence, CLAUSE_END);
  const first = clauses.findIndex((clause) => TERMINAL.test(masked(clause)));
  if (first < 0) return sentence;
  if (first > 0) return `${clauses.slice(0, first).join("")}.`;
  // The page has a field for each reading option.
  return optionsNamed(sentence).length ? "" : " Ask whoever runs the server.";
}

export function inPageWords(message) {
  const plainer = REWORDED.reduce((text, pair) => text.replace(...pair), message);
  return split(plainer, SENTENCE_END).map(withoutAdvice).join("").trim();
}

/** Rewords the messages in a reply of the API, and in its turns. An answer's reading is exact. */
export function reworded(reply) {
  if (Array.isArray(reply)) return reply.map(reworded);
  if (typeof reply !== "object" || !reply) return reply;
  const hasFailed = reply.kind === "error" || reply.kind === "refused";
  for (const key of ["error", "message", ...(hasFailed ? ["reading"] : [])])
    if (reply[key]) reply[key] = inPageWords(reply[key]);
  reply.optionsNamed = reply.notes?.flatMap(optionsNamed);
  reply.notes &&= reply.notes.map(inPageWords);
  reworded(reply.turns);
  return reply;
}
