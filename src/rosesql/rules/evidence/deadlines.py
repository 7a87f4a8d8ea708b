"""Conditions from "late", "on time" and "still open": when something was done, if at all."""

from typing import cast

from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Holds
from rosesql.linking.lexicon import BEGINNINGS, COMPLETIONS, DEADLINES
from rosesql.linking.mentions import Cue, Name
from rosesql.rules.evidence.bounds import bounds
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.texts import equals
from rosesql.state.columns import field
from rosesql.state.query import AllOf, AnyOf, Comparison, Expression, Field, Operator, Value
from rosesql.state.tree import find

_UNFINISHED = ("open", "unresolved", "unfinished", "ongoing", "running")
_IN_FORCE = ("active", "running", "live")
_ENDS = ("end", "ended", "cancelled", "canceled", "terminated", "expiry", "expires")
_ENDINGS = ("closed", "resolved", "finished", "completed", "ended", "end")


def read_deadlines(reading: Reading) -> None:
    for cue in reading.free_cues("late", "on_time"):
        if stored := _as_stored(reading, cue):
            reading.offer(Clause.FILTER, cue, [option(stored)])
            continue
        dates = [c for c in (*reading.columns(), *reading.beyond()) if c.holds is Holds.DATE]
        due = [column for column in dates if has_word(column, DEADLINES)]
        pairs = ((done, each) for each in due for done in _completions(reading, each, dates))
        if pair := next(pairs, None):
            operator: Operator = ">" if cue.means("late") else "<="
            condition = Comparison(field(pair[0]), operator, (field(pair[1]),))
            reading.offer(Clause.FILTER, cue, [option(condition)], assumed=True)
            verbs = (name for name in reading.free_names() if name.is_verb)
            reading.use(*(name for name in verbs if pair[0] in name.columns))


def _as_stored(reading: Reading, cue: Cue) -> Expression | None:
    """A status or a flag that says it already."""
    values, said = reading.knowledge.values, cue.text.lower()
    for column in reading.columns():
        if spellings := values.exactly(said).get(column):
            return equals(field(column), spellings)
        if has_word(column, ("late", "overdue")) and (flag := values.flag(column)):
            return Comparison(field(column), "=", (Value(flag[cue.means("late")]),))
    return None


def read_in_force(reading: Reading) -> None:
    """ "Active on 30 June" has begun by then, and has not ended before."""
    links, columns = reading.links, reading.catalog[reading.subject].columns
    dates = [column for column in columns if column.holds is Holds.DATE]
    starts, ends = ([field(c) for c in dates if has_word(c, w)] for w in (BEGINNINGS, _ENDS))
    for time in times_in(links)[:1] if starts and ends else ():
        words = [m for m in links.before(time, 2) if m.noun in _IN_FORCE and m not in reading.used]
        begun, lasts = (
            bounds(reading, starts[0], "<=", [time]),
            bounds(reading, ends[0], ">=", [time]),
        )
        asked_before = find(AnyOf, reading.base.filters) if reading.base and reading.varies else []
        words = words or [time] * (ends[0] in find(Field, asked_before))
        if words and begun and lasts:
            by_then, not_before = (cast(Expression, each[0].meant[0]) for each in (begun, lasts))
            goes_on = AnyOf((Comparison(ends[0], "is", (Value(None),)), not_before))
            reading.offer(
                Clause.FILTER, words[0], [option(AllOf((by_then, goes_on)))], assumed=True
            )
            reading.use(time)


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
