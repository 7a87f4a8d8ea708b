"""Which date column a year, a period or a grain is about."""

from rosesql.catalog.parts import has_word, is_calendar, own_words
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.lexicon import BOOKKEEPING
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Mention, Name, Number, Period
from rosesql.linking.names import STRONG
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import Comparison, Field, Value
from rosesql.state.tree import find

NO_EVENT = frozenset("date dt year time datetime timestamp ts day of at on created".split())

_RECENT_YEARS = range(1800, 2200)
_OF_AMOUNTS = frozenset("above below over under than least most top".split())
_FARTHEST = 3


def times_in(links: Links) -> list[Number | Period]:
    return [m for m in links.mentions if isinstance(m, Number | Period) and _is_time(m, links)]


def clock_for(reading: Reading, table: str, mention: Mention) -> Column | None:
    """The date that is named, or else the last answer's, or else that of the table's own event."""
    bounded = [c.left for c in find(Comparison, reading.base or ()) if find(Value, c.right)]
    earlier = find(Field, (*bounded, *(reading.base.groups if reading.base else ())))
    hints = _hints(reading.links, mention)
    # Customers who "rented" in a month did so on the rental's date.
    deeds = {name.table for name in reading.links.all(Name) if name.is_verb}

    def fit(column: Column, distance: float) -> float:
        named = max((name.columns.get(column, 0) * weight for name, weight in hints), default=0)
        is_plain = set(own_words(column)) <= NO_EVENT
        habit = (
            1.5 * (field(column) in earlier) + 0.5 * is_plain + 0.2 * (column.holds is Holds.DATE)
        )
        doubt = 3 * has_word(column, BOOKKEEPING) + 0.2 * reading.knowledge.values.may_be_null(
            column
        )
        return 6 * named + 3 * (column.table in deeds) + habit - doubt - 0.6 * distance

    fits = {column: fit(column, distance) for column, distance in _dates_near(reading, table)}
    best = max(fits, key=lambda column: fits[column], default=None)
    for name, _ in hints:
        if best in name.columns and not reading.focus.table(name):
            reading.use(name)
            reading.use(
                reading.links.cue_before(name, "by") if name.start > mention.start else None
            )
    return best


def _is_time(mention: Number | Period, links: Links) -> bool:
    if isinstance(mention, Period):
        return True
    is_written_so = mention.text.isdigit() and mention.value in _RECENT_YEARS
    is_money = "$" in links.question.words[mention.start].gap
    return is_written_so and not is_money and links.word_before(mention) not in _OF_AMOUNTS


def _hints(links: Links, mention: Mention) -> list[tuple[Name, float]]:
    """ "Shipped in 2020" names its date. In "shipped to Peru in 2020" it does not."""
    beside = [m for m in links.before(mention, 3) if not isinstance(m, Cue)][:1]
    # "By quarter closed".
    beside += [
        m
        for m in links.after(mention, 1)
        if m.is_verb and links.touch(mention, m) and isinstance(mention, Cue)
    ]
    hints = []
    for name in links.all(Name):
        is_a_date = any(c.part is Part.TIME and s >= STRONG for c, s in name.columns.items())
        if name in beside and not name.tables:
            hints.append((name, 1.0))
        elif is_a_date and (name.length > 1 or name.noun in NO_EVENT or not name.is_verb):
            hints.append((name, 0.7))
    return hints


def _dates_near(reading: Reading, table: str) -> list[tuple[Column, float]]:
    graph, distances = reading.knowledge.graph, {table: 0.0}
    level = [table]
    for distance in range(1, _FARTHEST + 1):
        steps = [step for each in level for step in graph.steps_from(each) if step.upward]
        level = [step.end for step in steps if step.end not in distances]
        distances |= dict.fromkeys(level, distance)
    for step in graph.steps_from(table):
        distances.setdefault(step.end, 1.5 if step.end in reading.tables else 2.5)
    return [
        (column, distance)
        for name, distance in distances.items()
        for column in reading.catalog[name].columns
        if column.part is Part.TIME
        and (
            column.holds is Holds.DATE
            or (has_word(column, ["year"]) and not is_calendar(reading.catalog[name]))
        )
    ]
