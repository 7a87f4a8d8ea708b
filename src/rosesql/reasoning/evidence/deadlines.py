"""Conditions from "late", "on time" and "still open": when something was done, if at all."""

from rosesql.catalog.schema import Column, Holds
from rosesql.reasoning.evidence.choices import Clause, field, option
from rosesql.reasoning.evidence.reading import Reading, has_word
from rosesql.reasoning.lexicon import COMPLETIONS, DEADLINES
from rosesql.reasoning.linking.mentions import Name
from rosesql.state.query import Comparison, Operator, Value

_UNFINISHED = ("open", "unresolved", "unfinished", "ongoing")
_ENDINGS = ("closed", "resolved", "finished", "completed", "ended")


def read_deadlines(reading: Reading) -> None:
    for cue in reading.free_cues("late", "on_time"):
        dates = [c for c in (*reading.columns(), *reading.beyond()) if c.holds is Holds.DATE]
        due = [column for column in dates if has_word(column, DEADLINES)]
        pairs = ((done, each) for each in due for done in _completions(reading, each, dates))
        if pair := next(pairs, None):
            operator: Operator = ">" if cue.means("late") else "<="
            condition = Comparison(field(pair[0]), operator, (field(pair[1]),))
            reading.offer(Clause.FILTER, cue, [option(condition)], assumed=True)
            verbs = (name for name in reading.free_names() if name.is_verb)
            reading.use(*(name for name in verbs if pair[0] in name.columns))


def read_unfinished(reading: Reading) -> None:
    """What is "still open" has no closing date."""
    links, values = reading.links, reading.knowledge.values
    for word in (m for m in links.mentions if m.noun in _UNFINISHED and m not in reading.used):
        is_said_of_rows = links.word_before(word) in ("still", "are", "is") or any(
            links.touch(word, m) and reading.focus.table(m) for m in links.after(word, 1)
        )
        ends = [
            column
            for column in reading.catalog[reading.subject].columns
            if column.holds is Holds.DATE
            and has_word(column, _ENDINGS)
            and values.may_be_null(column)
        ]
        missing = (option(Comparison(field(c), "is", (Value(None),))) for c in ends[:1])
        if is_said_of_rows:
            reading.offer(Clause.FILTER, word, missing, assumed=True)


def _completions(reading: Reading, due: Column, dates: list[Column]) -> list[Column]:
    """The dates beside a deadline that can meet it; first the one that a verb names."""
    others = [c for c in dates if c.table == due.table and not has_word(c, DEADLINES)]
    verbs = [name for name in reading.links.all(Name) if name.is_verb and not name.tables]
    named = [column for column in others if any(column in verb.columns for verb in verbs)]
    return named + [c for word in COMPLETIONS for c in others if has_word(c, [word])]
