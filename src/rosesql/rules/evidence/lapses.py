""" "In this period but not in that": rows with an event in the one, and none in the other."""

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name, Number, Period
from rosesql.rules.evidence.bounds import bounds
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.clocks import clock_for, times_in
from rosesql.rules.evidence.money import money_tables
from rosesql.rules.evidence.quantities import comparing_cue, operators
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import AllOf, Block, Comparison, Expression, Field, Nested, Shown, Source
from rosesql.state.tree import find, sources_used

_NEGATING = frozenset("not t no none never nothing zero stopped".split())


def lapse_in(links: Links) -> tuple[Number | Period, Number | Period] | None:
    """The period with events, and the one without."""
    times = times_in(links)
    if len(times) != 2:
        return None
    first, second = times
    negates_first = not _NEGATING.isdisjoint(links.question.folded(0, first.start).split())
    negates_second = not _NEGATING.isdisjoint(links.words_between(first, second))
    if negates_first == negates_second:
        return None
    return (second, first) if negates_first else (first, second)


def read_lapses(reading: Reading) -> None:
    periods, links = lapse_in(reading.links), reading.links
    if not periods or not (key := _key(reading)) or not (events := _events(reading, key)):
        return
    clock = clock_for(reading, events, min(periods, key=lambda period: period.start))
    if not clock or (clock.table == key.table and key.unique):
        return
    inner = [c for c in reading.choices if _is_of_events(c.options[0].meant, key, reading)]
    shared = [part for c in inner for part in c.options[0].meant if isinstance(part, Expression)]
    rows: list[Nested] = []
    for period in periods:
        cue = comparing_cue(reading, period)
        during = bounds(reading, field(clock), operators(reading, cue, field(clock))[0], [period])
        if not during or not isinstance(condition := during[0].meant[0], Expression):
            return
        tables = dict.fromkeys([key.table, events, *sources_used((condition, *shared))])
        sources = tuple(Source(table, table) for table in tables)
        rows.append(Nested(Block((Shown(field(key)),), sources, (condition, *shared))))
        reading.use(cue, period)
    reading.choices = [choice for choice in reading.choices if choice not in inner]
    had, lacked = (
        Comparison(field(key), "in", (rows[0],)),
        Comparison(field(key), "not in", (rows[1],)),
    )
    reading.offer(Clause.FILTER, periods[0], [option(AllOf((had, lacked)))])
    between = links.within(min(p.start for p in periods), max(p.end for p in periods))
    reading.use(*links.cues("not", "money"), *between, *links.before(periods[0], 1))
    for name in reading.free_names():
        table = reading.focus.table(name)
        is_a_deed = name.is_verb or name.end + 1 >= periods[0].start
        reading.use(
            name
            if table != key.table and (table or is_a_deed) and key not in name.columns
            else None
        )


def _key(reading: Reading) -> Column | None:
    """What lapses: the subject's rows, or the values of a column that is asked for."""
    rows = reading.catalog[reading.subject]
    for name in reading.free_names()[:1]:
        columns = [c for c in reading.focus.columns(name) if c.holds is Holds.TEXT and not c.unique]
        if (
            columns
            and not name.is_verb
            and (columns[0].part is not Part.LABEL or columns[0].repeats)
        ):
            return columns[0]
    for earlier in _earlier_lapse(reading):
        if isinstance(earlier.left, Field) and earlier.left.source == rows.name:
            return reading.column_of(earlier.left)
    return rows.identity[0] if len(rows.identity) == 1 else None


def _earlier_lapse(reading: Reading) -> list[Comparison]:
    conditions = find(Comparison, reading.base.filters) if reading.base else []
    return [condition for condition in conditions if find(Nested, condition)][:1]


def _events(reading: Reading, key: Column) -> str | None:
    graph = reading.knowledge.graph
    if not key.unique and any(c.holds is Holds.DATE for c in reading.catalog[key.table].columns):
        return key.table
    earlier = [s.name for s in find(Source, _earlier_lapse(reading), nested=True)]
    named = [table for name in reading.links.all(Name) for table in name.tables]
    children = [step.end for step in graph.steps_from(key.table) if not step.upward]
    candidates = [*named, *earlier, *money_tables(reading), *children]
    return next(
        (t for t in candidates if t != key.table and graph.reaches_many(key.table, t)), None
    )


def _is_of_events(meant: tuple[object, ...], key: Column, reading: Reading) -> bool:
    tables = sources_used([part for part in meant if isinstance(part, Expression)])
    graph = reading.knowledge.graph
    return any(
        graph.reaches_many(key.table, t) or (t == key.table and not key.unique) for t in tables
    )
