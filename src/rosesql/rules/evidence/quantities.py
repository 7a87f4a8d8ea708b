"""Conditions from numbers and dates."""

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.linking.names import STRONG
from rosesql.linking.numbers import YEARS
from rosesql.rules.evidence.bounds import bounds, compare
from rosesql.rules.evidence.choices import Clause
from rosesql.rules.evidence.money import totals
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import count_of, field
from rosesql.state.query import (
    Aggregate,
    Comparison,
    Expression,
    Function,
    Operator,
    Value,
)
from rosesql.state.tree import aggregates, find

OPERATORS: dict[str, Operator] = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
_FUNCTIONS: dict[str, Function] = {"sum": "sum", "average": "avg", "high": "max", "low": "min"}
_OR_EQUAL: dict[Operator, Operator] = {">": ">=", "<": "<="}
_BEFORE_A_YEAR = frozenset("in before after since until during".split())
_RANGE: list[Operator] = ["between"]
_OPENS_A_CLAUSE = frozenset("have has had with".split())
COMPARING = (*OPERATORS, "comparative", "between")


def read_quantities(reading: Reading) -> None:
    for mention in reading.links.mentions:
        if isinstance(mention, Number | Period) and mention not in reading.used:
            _read(reading, mention)
    for cue in reading.free_cues("several"):
        counted = reading.links.next_of(Name, cue, "distinct")
        options = (compare(t, ">", [1]) for t in _counted(reading, counted))
        if reading.offer(Clause.FILTER, cue, options):
            reading.use(counted)


def comparing_cue(reading: Reading, mention: Mention) -> Cue | None:
    """The "more than" or "or later" that belongs to a value."""
    links = reading.links
    trailing = (cue for cue in links.after(mention, 2) if isinstance(cue, Cue))
    for cue in trailing:
        if cue.means("at_least", "at_most") and cue.text.lower().startswith(
            ("or ", "and ", "onward")
        ):
            return cue
    for earlier in links.before(mention, 3):
        if isinstance(earlier, Cue) and earlier.means(*COMPARING) and earlier not in reading.used:
            return earlier
        if isinstance(earlier, Number | Period | Text):
            break
    return None


def operators(reading: Reading, cue: Cue | None, target: Expression) -> list[Operator]:
    if cue is None:
        return ["="]
    strict = _direction(reading, cue, target)
    near = (*reading.links.before(cue, 1), *reading.links.after(cue, 1))
    if any(isinstance(mention, Cue) and mention.means("or_equal") for mention in near):
        return [_OR_EQUAL.get(operator, operator) for operator in strict]
    return strict


def _direction(reading: Reading, cue: Cue, target: Expression) -> list[Operator]:
    if known := [operator for meaning, operator in OPERATORS.items() if cue.means(meaning)]:
        return known
    column = reading.column_of(target)
    measured = [high for c, high in reading.measured_by(cue.scales) if c == column]
    high = measured or [scale.high for scale in cue.scales[:1]]
    return [">" if high[0] else "<"] if high else [">", "<"]


def _read(reading: Reading, mention: Number | Period) -> None:
    cue = comparing_cue(reading, mention)
    values, is_range = with_companions(reading, mention, cue)
    targets, assumed = _targets(reading, mention, cue)
    options = []
    for target in targets:
        chosen: list[Operator] = (
            [">="] if mention.text.endswith("+") else operators(reading, cue, target)
        )
        for operator in _RANGE if is_range else chosen:
            options += bounds(reading, target, operator, values)
    if reading.offer(Clause.FILTER, mention, options, assumed=assumed and len(options) > 1):
        reading.use(cue, *values)


def with_companions(
    reading: Reading, first: Number | Period, cue: Cue | None
) -> tuple[list[Number | Period], bool]:
    """The values listed with this one, and whether they are the two ends of a range."""
    links, values = reading.links, [first]
    for later in links.after(first):
        if isinstance(later, Cue) and later.means("or"):
            continue
        between = links.words_between(values[-1], later)
        if not isinstance(later, Number | Period) or len(between) > 1:
            break
        ranged = between in (["to"], ["through"]) or links.question.words[later.start].gap == "-"
        if ranged or (cue and cue.means("between")):
            return [first, later], True
        if cue:
            break
        values.append(later)
    return values, False


def _targets(
    reading: Reading, mention: Number | Period, cue: Cue | None
) -> tuple[list[Expression], bool]:
    """What the value is compared with, and whether that is a guess."""
    if isinstance(mention, Number):
        for later in reading.links.after(mention, 2):
            is_unit = isinstance(later, Cue) and later.means("adjective")
            if is_unit and isinstance(later, Cue) and (aged := reading.measured_by(later.scales)):
                reading.use(later)
                return [field(column) for column, _ in aged], False
        if (
            reading.base
            and reading.links.question.folded(mention.end, mention.end + 2) == "of them"
        ):
            return [count_of(reading.base_subject or reading.subject)], False
        if mention.counts_times or _counts_again(reading, mention, cue):
            return _counted(reading, None), False
        if found := _unit_after(reading, mention, cue):
            return found, False
    if found := _name_before(reading, mention, cue):
        return found, False
    if cue and cue.scales and (measured := reading.measured_by(cue.scales)):
        return [field(column) for column, _ in measured], False
    is_time = isinstance(mention, Period) or (
        isinstance(mention.value, int) and mention.value in YEARS
    )
    is_amount = cue is not None and cue.text.lower() in ("above", "below", "over", "under")
    if is_time and is_amount and isinstance(mention, Number) and _in_view(reading):
        is_time = False
    earlier = _compared_earlier(reading, is_time)
    if earlier and reading.varies:
        return earlier, False
    # Customers who "rented in May" did so on the rental's date.
    deeds = {name.table for name in reading.links.all(Name) if name.is_verb or name.score < STRONG}
    dates = [c for c in reading.nearby(Part.TIME) if is_time and _can_hold(c, mention)]
    times = [field(c) for c in [c for c in dates if c.table in deeds] or dates]
    if isinstance(mention, Period):
        return list(times), True
    if is_time and not times and reading.links.word_before(mention) in _BEFORE_A_YEAR:
        return [], False
    columns = reading.columns(Part.MEASURE) + reading.columns(Part.KEY, Part.LABEL, Part.TIME)
    columns = [column for column in columns if column.is_numeric]
    holding = [c for c in columns if reading.knowledge.values.holds_number(c, mention.value)]
    in_view = _in_view(reading) if not times else []
    if in_view and (cue or reading.varies or aggregates(in_view)):
        return in_view, len(in_view) > 1
    if cue is None:
        return [*times, *map(field, holding or ([] if times else columns))], True
    measures = [field(column) for column in reading.columns(Part.MEASURE)]
    tallies = _counted(reading, None)
    if reading.shows_single_rows() and tallies == [count_of(reading.subject)]:
        tallies = []
    is_small = reading.base is not None and isinstance(mention.value, int) and mention.value <= 10
    return list(times) or (tallies + measures if is_small else measures + tallies), True


def _counts_again(reading: Reading, number: Number, cue: Cue | None) -> bool:
    """After a count for each group, "those in at least 3" is about that count."""
    links = reading.links
    is_counted = any(figure.function == "count" for figure in reading.earlier_aggregates())
    if not (cue and reading.base and reading.base.groups and is_counted):
        return False
    return links.word_before(cue) in ("in", "on", "with", "having") and not any(
        isinstance(m, Name | Loose) for m in links.after(number, 1)
    )


def _in_view(reading: Reading) -> list[Expression]:
    """The figures of the earlier turn, which "more than 4?" must be about."""
    shown = [item.expression for item in reading.base.shown] if reading.base else []
    measures = [e for e in shown if (c := reading.column_of(e)) and c.part is Part.MEASURE]
    grouped = reading.earlier_aggregates() if reading.base and reading.base.groups else []
    return list(dict.fromkeys(grouped or measures or _compared_earlier(reading, False)))


def _unit_after(reading: Reading, number: Number, cue: Cue | None) -> list[Expression]:
    """ "4 bedrooms", "more than 2 orders"."""
    links = reading.links
    name = links.next_of(Name, number, "distinct", "at_least", "at_most", "pointer")
    between = links.words_between(number, name) if name else []
    if (
        not name
        or name in reading.used
        or set(between) - {"or", "more", "less", "fewer", "different", "distinct", "such"}
    ):
        return []
    measures = [c for c in reading.focus.columns(name) if c.part is Part.MEASURE]
    is_year = number.value in YEARS and cue is None
    if number.value in YEARS and (
        times := [c for c in reading.focus.columns(name) if c.part is Part.TIME]
    ):
        reading.use(name)
        return [field(column) for column in times]
    if measures and not is_year:
        reading.use(name)
        return [field(column) for column in measures]
    # In "store 2 customers", the number names the store.
    preceded = any(
        m.end == number.start
        and (reading.focus.columns(m) or (reading.focus.table(m) and not m.is_plural))
        and not (m.is_verb and reading.focus.table(m))
        for m in links.before(number, 1)
    )
    if is_year or preceded or not isinstance(number.value, int):
        return []
    reading.use(name)
    return _counted(reading, name)


def _name_before(reading: Reading, mention: Number | Period, cue: Cue | None) -> list[Expression]:
    """ "Age above 30", "an average salary over 5000", "order 17", "number of songs is 3"."""
    links = reading.links
    for earlier in links.before(mention, 4):
        if isinstance(earlier, Cue) and earlier.means("count") and earlier is not links.mentions[0]:
            reading.use(earlier)
            return _counted(reading, None)
        if (
            isinstance(earlier, Cue)
            and earlier.means("money")
            and isinstance(mention, Number)
            and cue
            and mention.value not in YEARS
        ):
            reading.use(earlier)
            return totals(reading, earlier, "sum")
        if isinstance(earlier, Name):
            found = _from_name(reading, earlier, mention, cue)
            if found or not (reading.focus.table(earlier) and links.word_before(earlier) == "of"):
                return found
        elif not isinstance(earlier, Cue | Loose | Number | Period) or earlier in links.cues("who"):
            break
    return []


def _from_name(
    reading: Reading, name: Name, mention: Number | Period, cue: Cue | None
) -> list[Expression]:
    links = reading.links
    between = links.words_between(name, mention)
    asking = not any(isinstance(m, Name) for m in links.before(name)) and not reading.base
    if asking and cue is None and {"of", "for", "in"} & set(between) and len(links.all(Name)) == 1:
        return []  # "The budget in 2020" asks for the budget.
    if links.is_requested(name) and cue and not _OPENS_A_CLAUSE.isdisjoint(between):
        return []  # In "which advisors have more than two", the two is not an advisor.
    function = links.cue_before(name, "count", *_FUNCTIONS)
    function = function if function and not asking and function not in reading.used else None
    columns = [column for column in reading.focus.columns(name) if _can_hold(column, mention)]
    columns = [column for column in columns if not (cue and column.holds is Holds.TEXT)]
    if isinstance(mention, Number) and mention.value in YEARS and {"in", "since"} & set(between):
        columns = [column for column in columns if column.part is Part.TIME]
    if function and function.means("count") and cue and not columns:
        reading.use(name, function)
        return _counted(reading, name)
    if table := reading.focus.table(name):
        numbered = (
            cue is None and isinstance(mention, Number) and between in ([], ["number"], ["no"])
        )
        return (
            _numbering(reading, table, mention) if numbered and isinstance(mention, Number) else []
        )
    if not columns:
        return []
    reading.use(name)
    fields: list[Expression] = [field(column) for column in columns]
    if not function or function.means("count") or function.end < name.start - 1:
        return fields
    reading.use(function)
    kind = next(kind for meaning, kind in _FUNCTIONS.items() if function.means(meaning))
    grouped: list[Expression] = [Aggregate(kind, each) for each in fields]
    return grouped if kind == "avg" else grouped + fields


def _numbering(reading: Reading, table: str, number: Number) -> list[Expression]:
    """The columns by which a row may be called "room 105"."""
    rows = reading.catalog[table]
    numbered = [c for c in rows.columns if c.part is Part.LABEL or "num" in c.name.lower()]
    candidates = [*rows.identity, *numbered]
    holding = [c for c in candidates if reading.knowledge.values.holds_number(c, number.value)]
    return [field(column) for column in holding or rows.identity]


def _counted(reading: Reading, name: Name | None) -> list[Expression]:
    if table := reading.focus.table(name):
        return [count_of(table)]
    if columns := reading.focus.columns(name):
        return [Aggregate("count", field(column), distinct=True) for column in columns]
    earlier = [a for a in reading.earlier_aggregates() if a.function == "count"]
    return [*earlier[:1]] or reading.implied_counts()


def _compared_earlier(reading: Reading, is_time: bool) -> list[Expression]:
    conditions = (*reading.base.filters, *reading.base.group_filters) if reading.base else ()
    found = []
    for comparison in find(Comparison, conditions, nested=True):
        column = reading.column_of(comparison.left)
        timed = column is not None and column.part is Part.TIME
        numeric = column.is_numeric if column else aggregates(comparison.left)
        if find(Value, comparison.right) and (timed if is_time else numeric):
            found.append(comparison.left)
    return found


def _can_hold(column: Column, mention: Number | Period) -> bool:
    if isinstance(mention, Period):
        whole_years = mention.first.timetuple().tm_yday == mention.after.timetuple().tm_yday == 1
        return column.holds is Holds.DATE or (
            column.part is Part.TIME and column.is_numeric and whole_years
        )
    if column.holds is Holds.NUMBER or column.part is Part.KEY:
        return True
    return column.is_numeric or (column.part is Part.TIME and mention.value in YEARS)
