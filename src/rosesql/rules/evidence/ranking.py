"""Rankings and extremes."""

from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Part
from rosesql.linking.cues import is_vague
from rosesql.linking.lexicon import BEGINNINGS, ORDINALS
from rosesql.linking.mentions import Cue, Loose, Name, Number, Term
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.keys import (
    ORDERED_PARTS,
    RANKING,
    Key,
    by_adjective,
    implied_counts,
    key_after,
    targets_of,
)
from rosesql.rules.evidence.money import totals
from rosesql.rules.evidence.quantities import COMPARING
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import coordinated, could_name_a_column
from rosesql.state.columns import count_of, field
from rosesql.state.query import Aggregate, Expression, Field, Ordering
from rosesql.state.tree import aggregates, find

_COUNTING_WORDS = ("most", "least", "fewest", "more", "fewer")
_BEFORE_A_LIMIT = frozenset("the which what show list me any".split())
_BEFORE_A_CRITERION = frozenset("with has have had one".split())
_LARGEST_LIMIT = 1499


def read_limit(reading: Reading) -> None:
    """ "Top 3", "the 5 cheapest", "the ten customers with the most orders"."""
    links = reading.links
    for number in links.all(Number):
        if not isinstance(number.value, int) or not 0 < number.value <= _LARGEST_LIMIT:
            continue
        if number.counts_times or links.cue_before(number, *COMPARING):
            continue
        ranks_before = (cue := links.cue_before(number, *RANKING)) and cue.end == number.start
        following = next((m for m in links.after(number, 1) if m.start == number.end), None)
        ranks_after = isinstance(following, Cue) and following.means(*RANKING)
        before, is_ranked = links.word_before(number), bool(links.cues(*RANKING))
        is_first = not any(isinstance(m, Name) and m.tables for m in links.before(number))
        introduces = before in _BEFORE_A_LIMIT or (before == "of" and is_ranked and is_first)
        counts_rows = introduces and (isinstance(following, Name | Loose) or before == "which")
        refers_back = before in ("those", "these") or (
            before == "the" and not is_ranked and reading.base
        )
        stands_for_rows = before == "the" and is_ranked and not following and bool(reading.base)
        if ranks_before or ranks_after or stands_for_rows or (counts_rows and not refers_back):
            reading.limit = number.value
            reading.use(number)
        elif refers_back and (following or links.cues("union")):
            reading.use(number)


def read_ranking(reading: Reading) -> None:
    cues = [cue for cue in reading.free_cues(*RANKING) if not _is_part_of_a_name(reading, cue)]
    for cue in cues:
        _show_extreme(reading, cue)
    cues = [cue for cue in cues if cue not in reading.used]
    if not cues:
        _rank_by_another(reading)
        return
    cue = cues[-1]
    key = key_after(reading, cue)
    ranked = key.name if reading.focus.table(key.name) else None
    by = next((c for c in reading.free_cues("by") if c.start > cue.start), None)
    if (
        by
        and (stated := key_after(reading, by))
        and (reading.focus.columns(stated.name) or stated.cues)
    ):
        key = stated
        reading.use(by)
    wants_the_figure = _asks_for_the_figure(reading, cue) and key.function and not reading.limit
    orderings, assumed = _orderings(reading, cue, key)
    if cue.means("first") and reading.limit is not None and assumed:
        reading.use(*cues)
    elif reading.offer(Clause.ORDER, key.money or cue, map(option, orderings), assumed=assumed):
        reading.use(*cues, *key.cues)
        several = is_vague(cue) and ranked is not None and ranked.is_plural
        reading.limit = reading.limit or (None if several else 1)
        if ordinal := reading.links.cue_before(cue, "ordinal"):
            reading.offset = ORDINALS[ordinal.text.lower()] - 1
            reading.use(ordinal)
        if wants_the_figure and key.function and not (ranked and by):
            reading.offer(Clause.SHOW, key.function, [option(orderings[0].expression)])


def _rank_by_another(reading: Reading) -> None:
    """After "which is the heaviest?", "what about height?" ranks again."""
    base, names = reading.base, reading.links.all(Name)
    if not (reading.varies and base and base.order and len(names) == 1) or reading.choices:
        return
    measure = reading.column_of(base.order[0].expression)
    if measure and measure.part is Part.MEASURE and _is_measure(reading, names[0]):
        columns = [c for c in reading.focus.columns(names[0]) if c != measure]
        shown = (reading.column_of(item.expression) for item in base.shown)
        if not any(column and column.part is Part.MEASURE for column in shown):
            orderings = (Ordering(field(c), base.order[0].descending) for c in columns)
            reading.offer(Clause.ORDER, names[0], map(option, orderings))


def _is_part_of_a_name(reading: Reading, cue: Cue) -> bool:
    """ "First and last name"."""
    following = reading.links.next_of(Name, cue, "first", "last")
    return cue.means("first", "last") and following is not None and following.noun.endswith("name")


def _asks_for_the_figure(reading: Reading, cue: Cue) -> bool:
    """ "The highest price" wants the price itself, unless something else was asked for first."""
    links = reading.links
    if reading.varies and reading.base and reading.base.limit is not None:
        return False
    grouped = [links.next_of(Name, each, "distinct") for each in links.cues("each")]
    for earlier in links.before(cue):
        asked = isinstance(earlier, Name) and earlier not in reading.used and earlier not in grouped
        is_summarised = links.cue_before(earlier, "count", "sum", "average", "narrow", "pointer")
        if asked and not is_summarised and not grouped:
            return False
        if isinstance(earlier, Cue) and earlier.means("who", "which", "where", "everything"):
            return False
        if isinstance(earlier, Loose) and could_name_a_column(reading, earlier):
            return False
    return _BEFORE_A_CRITERION.isdisjoint(links.question.folded(cue.start - 2, cue.start).split())


def _show_extreme(reading: Reading, cue: Cue) -> None:
    links, key = reading.links, key_after(reading, cue)
    columns = [c for c in reading.focus.columns(key.name) if c.is_numeric or c.part is Part.TIME]
    is_stored_count = key.function is not None and key.function.means("count") and bool(columns)
    if reading.limit or key.common or (key.function and not is_stored_count):
        return
    if links.cue_before(cue, "ordinal") or not _asks_for_the_figure(reading, cue):
        return
    if not key.name and reading.base and not (key.adjective and not aggregates(reading.base.shown)):
        shown = [item.expression for item in reading.base.shown]
        adds = not reading.base.groups or links.cues("also")
        is_figure = len(shown) == 1 or (adds and aggregates(shown))
        fields = (
            find(Field, [e for e in shown if aggregates(e)] or shown)
            if is_figure and not reading.base.limit
            else []
        )
        columns = [c for f in fields if (c := reading.column_of(f)) and c.part in ORDERED_PARTS]
    # "The lowest price and weight" asks for two extremes.
    listed = [n for n in coordinated(reading, key.name)[1:] if _is_measure(reading, n)]
    others = [field(reading.focus.columns(name)[0]) for name in listed]
    options = [
        option(*(Aggregate("max" if high else "min", f) for f in (field(column), *others)))
        for column in columns
        for high in _directions(reading, cue, key, column)
    ]
    # Which column is meant is a matter of the name, and is remembered under it.
    if reading.offer(Clause.SHOW, key.name if key.name and len(columns) > 1 else cue, options):
        reading.use(cue, key.adjective)
        following = links.next_of(Cue, cue)
        if not (following and following.means(*RANKING, "average", "sum")):
            reading.use(key.name, key.function, *listed)


def _is_measure(reading: Reading, name: Name) -> bool:
    return any(column.part is Part.MEASURE for column in reading.focus.columns(name)[:1])


def _directions(reading: Reading, cue: Cue, key: Key, column: Column | None) -> list[bool]:
    """True for the high end. An unknown adjective leaves both to the model."""
    if key.adjective:
        measured = [high for c, high in reading.measured_by(key.adjective.scales) if c == column]
        high = (measured or [key.adjective.scales[0].high])[0]
        return [high != cue.means("low")]
    if cue.means("high", "last", "low", "first"):
        return [cue.means("high", "last")]
    return [True, False]


def _orderings(reading: Reading, cue: Cue, key: Key) -> tuple[list[Ordering], bool]:
    """The ways to rank, and whether no word settles between them."""
    counts = cue.text.lower() in _COUNTING_WORDS and not key.adjective
    targets = targets_of(reading, key, counts)
    if targets and not key.common and not (key.money and reading.focus.table(key.name)):
        reading.use(key.name)
    if cue.means("first", "last") and not targets and reading.base and reading.base.order:
        first = reading.base.order[0]
        if reading.base.limit != 1:
            return [Ordering(first.expression, first.descending != cue.means("last"))], False
    of_groups = reading.base and reading.base.groups and not key.name
    implied = by_adjective(reading, key.adjective, not cue.means("low"))
    if implied and not targets and not of_groups:
        return implied, False
    assumed = not targets or (key.money is not None and not isinstance(key.money, Term))
    if not targets and reading.base and not key.loose:
        targets = [o.expression for o in reading.base.order] or _figures_shown(reading)
        assumed = not targets
    orderings = [
        Ordering(target, high)
        for target in targets or _guesses(reading, cue, key, counts)
        for high in _directions(reading, cue, key, reading.column_of(target))
    ]
    if assumed and (is_vague(cue) or counts):
        orderings = [_longest_first(reading, ordering) for ordering in orderings]
    return orderings, assumed


def _merits(reading: Reading) -> list[Expression]:
    """What a row may excel in: its own measures, what it has many of, money, and standing."""
    graph, rows = reading.knowledge.graph, reading.catalog[reading.subject]
    children = [
        s.end for s in graph.steps_from(rows.name) if graph.multiplies(s) and s.end != rows.name
    ]
    measures: list[Expression] = [field(column) for column in reading.columns(Part.MEASURE)]
    since = [field(c) for c in rows.columns if c.part is Part.TIME and has_word(c, BEGINNINGS)]
    money = [m for m in totals(reading, None, "sum") if find(Field, m)[0].source != rows.name]
    merits = [*measures[:2], *map(count_of, children[:1]), *since[:1], *money, *measures[2:]]
    return [*merits, *map(count_of, children[1:])] or [field(c) for c in reading.columns(Part.TIME)]


def _longest_first(reading: Reading, ordering: Ordering) -> Ordering:
    column = reading.column_of(ordering.expression)
    began = column is not None and column.part is Part.TIME and has_word(column, BEGINNINGS)
    return Ordering(ordering.expression, ordering.descending != began)


def _guesses(reading: Reading, cue: Cue, key: Key, counts: bool) -> list[Expression]:
    links = reading.links
    beside = [n for n in links.before(cue, 1) if n not in reading.used and n.end >= cue.start - 1]
    if named := [c for n in beside for c in reading.focus.columns(n) if c.part in ORDERED_PARTS]:
        reading.use(*beside)
        return [field(column) for column in named]
    parts = (Part.TIME,) if cue.means("first", "last") else ORDERED_PARTS
    measures: list[Expression] = [field(column) for column in reading.columns(*parts)]
    is_quality = counts and bool(key.loose) and not key.loose[-1].is_plural
    if (is_vague(cue) and not key.loose) or is_quality:
        return _merits(reading)
    if not counts:
        return measures
    tallies = implied_counts(reading)
    by_row = reading.shows_single_rows() or reading.subject in map(
        reading.focus.table, links.before(cue)
    )
    if by_row and measures and tallies == [count_of(reading.subject)]:
        return measures
    is_countable = not key.loose or (key.loose[-1].is_plural and not by_row)
    return tallies + measures if is_countable else measures + tallies


def _figures_shown(reading: Reading) -> list[Expression]:
    shown = [item.expression for item in reading.base.shown] if reading.base else []
    measures = [e for e in shown if (c := reading.column_of(e)) and c.part in ORDERED_PARTS]
    if reading.base and reading.base.groups:
        return [*reading.earlier_aggregates()]
    return measures or [*find(Field, reading.earlier_aggregates())]
