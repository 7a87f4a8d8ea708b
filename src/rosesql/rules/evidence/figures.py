"""Counts, sums and averages."""

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Part
from rosesql.linking.lexicon import COUNTS, HEADS, SUMS_OF_MONEY
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.money import amounts_of, totals
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import coordinated
from rosesql.state.columns import count_of, field
from rosesql.state.query import Aggregate, Expression, Field, Function
from rosesql.state.tree import aggregates, find

_ENDS_A_TARGET = frozenset("is are were was do does did in for have has".split())


def read_figures(reading: Reading) -> None:
    links = reading.links
    for cue in reading.free_cues("money"):
        average = links.cue_before(cue, "average", reach=2)
        is_defined = isinstance(cue, Term)
        figures = totals(reading, cue, "avg" if average else "sum")
        if reading.offer(Clause.SHOW, cue, map(option, figures), assumed=not is_defined):
            reading.use(*links.cues("sum", "how_much"))
            reading.use(*(() if is_defined else (average, *links.cues("money"))))
    for cue in reading.free_cues("count", "sum", "average", "how_much"):
        target = _target(reading, cue)
        asks_a_degree = (after := links.next_of(Cue, cue)) and after.means("adjective")
        ranks = any(choice.clause is Clause.ORDER for choice in reading.choices)
        is_extreme = any(aggregates(c.options[0].meant) for c in reading.choices)
        modified = links.cue_before(cue, "average", "sum")
        stored = any(column.part is Part.MEASURE for column in reading.focus.columns(target))
        if (
            (cue.means("count") and modified and stored)
            or (reading.base and links.cue_before(cue, "remove"))
            or (asks_a_degree and not target)
            or (cue.means("how_much") and is_extreme and not ranks)
        ):
            reading.use(cue)
        elif cue.means("count") or (cue.means("sum") and _is_sum_of_rows(reading, cue, target)):
            _read_count(reading, cue, target)
        else:
            _read_figure(reading, cue, target)


def _is_sum_of_rows(reading: Reading, cue: Cue, target: Name | Loose | None) -> bool:
    """ "Total customers" counts them, but "the total amount of invoices" adds them up."""
    table = reading.focus.table(target)
    is_money = cue.length > 1 or cue.noun == "sum" or (target and target.noun in SUMS_OF_MONEY)
    return bool(table) and not (is_money and amounts_of(reading, table))


def _target(reading: Reading, cue: Cue) -> Name | Loose | None:
    """What is counted or summed: the next name, past any words that describe it."""
    links, loose = reading.links, None
    if links.question.folded(cue.end) == "times":
        deeds = (m for m in links.after(cue) if isinstance(m, Name) and m.tables)
        return next((name for name in deeds if name.is_verb or not links.after(name)), None)
    previous: Mention = cue
    for later in links.after(cue):
        if _ENDS_A_TARGET & set(links.words_between(previous, later)):
            break
        previous = later
        describes = later in reading.used or (later.is_verb and not later.is_plural)
        modifies = any(m.start == later.end for m in links.after(later, 1) if isinstance(m, Name))
        if isinstance(later, Name) and not (describes and modifies):
            return _owned(reading, later) or later
        if isinstance(later, Loose):
            loose = later if not (loose and later.is_verb) else loose
        elif (isinstance(later, Cue) and later.means("each", "by", "pronoun", "not", "who")) or (
            isinstance(later, Number | Period) and later not in reading.used
        ):
            break
    before = next(iter(links.before(cue)), None)
    if not loose and isinstance(before, Name) and before.end == cue.start:
        return None if before in reading.used else before
    return loose


def _owned(reading: Reading, name: Name) -> Name | None:
    """The column in "customer names"."""
    following = reading.links.next_of(Name, name)
    owned = following and reading.focus.owner(following) is name and following not in reading.used
    return following if owned and reading.focus.columns(following) else None


def _read_count(reading: Reading, cue: Cue, target: Name | Loose | None) -> None:
    distinct = bool(target and reading.links.cue_before(target, "distinct", reach=2))
    if table := reading.focus.table(target):
        figures: list[Expression] = [count_of(table)]
    elif target and (columns := reading.focus.columns(target)):
        figures = [_count(column, target, distinct) for column in columns]
    else:
        figures = _count_of_earlier_rows(reading) if not isinstance(target, Loose) else []
        figures = figures or _counted_unnamed(reading, cue)
    unknown = target if isinstance(target, Loose) and not target.is_verb else None
    if unknown and distinct:
        kinds = reading.columns(Part.CATEGORY, Part.DETAIL)
        figures += [Aggregate("count", field(column), distinct=True) for column in kinds]
    if reading.offer(Clause.SHOW, unknown or cue, map(option, figures), assumed=bool(unknown)):
        reading.use(cue, target)


def _counted_unnamed(reading: Reading, cue: Cue) -> list[Expression]:
    """ "How many for each?" counts what each has, unless the groups divide the rows themselves."""
    of_them = reading.links.next_of(Cue, cue, "distinct") in reading.links.cues("pronoun")
    keys = (reading.column_of(key) for key in reading.groups)
    divides = reading.tables == [reading.subject] and any(c and not c.unique for c in keys)
    if reading.groups and not of_them and not divides:
        return reading.implied_counts()
    return [count_of(reading.subject)]


def _count(column: Column, target: Mention, distinct: bool) -> Expression:
    """ "How many bedrooms" adds up a column of counts. "How many grades" counts its values."""
    last = words(column.name)[-1:]
    holds_counts = has_word(column, COUNTS) or last != tuple(map(singular, last))
    adds_up = holds_counts or not target.is_plural or target.noun not in words(column.name)
    if column.part is Part.MEASURE and adds_up and not distinct:
        return Aggregate("sum", field(column))
    if column.part is Part.LABEL and not distinct:
        return count_of(column.table)
    return Aggregate("count", field(column), distinct=True)


def _count_of_earlier_rows(reading: Reading) -> list[Expression]:
    base = reading.base
    if not base or reading.groups:
        return []
    if reading.links.cues("each", "also") or base.limit == 1:
        earlier: list[Expression] = [
            a for a in reading.earlier_aggregates() if a.function == "count"
        ]
        return earlier[:1] or reading.implied_counts()
    shown = [item.expression for item in base.shown]
    tallies: list[Expression] = [a for a in find(Aggregate, shown) if a.function == "count"]
    if tallies and (len(shown) == 1 or reading.links.cues("narrow")):
        return tallies[:1]
    listed = base.groups or (shown if base.distinct or reading.links.cues("distinct") else ())
    if len(listed) == 1 and isinstance(listed[0], Field):
        return [Aggregate("count", listed[0], distinct=True)]
    return []


def _read_figure(reading: Reading, cue: Cue, target: Name | Loose | None) -> None:
    function: Function = "avg" if cue.means("average") else "sum"
    names = coordinated(reading, target) if isinstance(target, Name) else []
    measured = {
        name: [c for c in reading.focus.columns(name) if c.is_numeric]
        or amounts_of(reading, reading.focus.table(name))
        for name in names
    }
    if not any(measured.values()):
        if cue.means("sum") and any(other is not cue for other in reading.links.cues("count")):
            reading.use(cue)
            return
        later = [
            name
            for name in reading.free_names()
            if any(c.part is Part.MEASURE for c in reading.focus.columns(name))
        ]
        measured = {name: reading.focus.columns(name) for name in later[:1]}
    # "How much is the rent?" asks for a row's own figure, unless it asks for the total.
    plain = cue.means("how_much") and not reading.groups and not reading.links.cues("sum", "all")
    for name, columns in measured.items():
        figures: list[Expression] = [Aggregate(function, field(column)) for column in columns]
        figures += map(field, columns) if plain else ()
        if reading.offer(Clause.SHOW, name, map(option, figures)):
            reading.use(cue)
    if cue not in reading.used:
        word = target if isinstance(target, Loose) and target.noun not in HEADS else None
        _read_unnamed_figure(reading, cue, word, function)


def _read_unnamed_figure(
    reading: Reading, cue: Cue, word: Loose | None, function: Function
) -> None:
    """ "And the average?", or a word for the measure that only the model may know."""
    shown = find(Field, reading.base.shown) if reading.base and not word else []
    known = [c for f in shown if (c := reading.column_of(f)) and c.part is Part.MEASURE]
    known = known or ([] if word else amounts_of(reading, reading.subject))
    for adjective in reading.free_cues("adjective")[:1]:
        known = [column for column, _ in reading.measured_by(adjective.scales)]
        reading.use(adjective)
    figures = [Aggregate(function, field(c)) for c in known or reading.nearby(Part.MEASURE)]
    figures += [count_of(reading.subject)] if cue.noun == "total" and not known else []
    if reading.offer(Clause.SHOW, word or cue, map(option, figures), assumed=not known):
        reading.use(cue)
