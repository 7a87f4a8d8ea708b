"""Conditions that compare a column with a figure from the data: "older than average"."""

from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Name
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.quantities import OPERATORS, operators
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Function,
    Nested,
    Operator,
    Shown,
    Source,
)
from rosesql.state.tree import find

_FUNCTIONS: dict[str, Function] = {"average": "avg", "high": "max", "low": "min"}


def read_comparisons(reading: Reading) -> None:
    for cue in reading.free_cues(*OPERATORS, "comparative"):
        later = reading.links.after(cue)
        figure = next((m for m in later if isinstance(m, Cue) and m.means(*_FUNCTIONS)), None)
        has_than = "than" in reading.links.question.folded(cue.end, cue.end + 5).split()
        is_plain_word = cue.text.lower() in ("since", "under", "over") and not figure
        if is_plain_word and not has_than and not reading.links.next_of(Cue, cue):
            continue
        row = next((c for c in reading.choices if c.mention in later), None)
        if figure is None and row is None and _compare_columns(reading, cue):
            continue
        if figure is None and row is None and reading.base is None:
            continue
        names = _measured_names(reading, cue)
        columns = [c for name in names[:1] for c in reading.focus.columns(name)]
        columns = columns or [column for column, _ in reading.measured_by(cue.scales)]
        earlier = [a for a in reading.earlier_aggregates() if a.function != "count"]
        columns = columns or [c for a in earlier if (c := reading.column_of(a.argument))]
        within = tuple(c for c in row.options[0].meant if isinstance(c, Expression)) if row else ()
        refers = any(isinstance(m, Cue) and m.means("pronoun", "pointer") for m in later)
        refers = refers or reading.links.question.folded(cue.end, cue.end + 3) == "than her"
        of_earlier = refers and reading.base is not None and not row
        if of_earlier and reading.base:
            within = reading.base.filters
        if (of_earlier or (row and reading.links.cues("pronoun"))) and reading.base:
            shown = (reading.column_of(item.expression) for item in reading.base.shown)
            columns = columns or [c for c in shown if c and c.part in (Part.MEASURE, Part.TIME)]
        options = []
        for target in map(field, columns or reading.columns(Part.MEASURE)):
            for operator in operators(reading, cue, target):
                function = _function(reading, cue, figure, operator, earlier if not row else [])
                if function and (figure or row or earlier or (of_earlier and within)):
                    nested = _figure(target, function, within)
                    written = Comparison(target, operator, (_figure(target, function, ()),))
                    options.append(option(Comparison(target, operator, (nested,)), written=written))
        if reading.offer(Clause.FILTER, replace(cue), options):
            reading.use(cue, figure, *names)
            reading.choices = [choice for choice in reading.choices if choice is not row]


def _compare_columns(reading: Reading, cue: Cue) -> bool:
    """ "Shipped after the required date"."""
    links = reading.links
    right = links.next_of(Name, cue, "possessive")
    others = [c for c in reading.focus.columns(right) if c.part in (Part.MEASURE, Part.TIME)]
    if not others or right in reading.used or links.cue_before(cue, "pointer"):
        return False
    left = next((m for m in links.before(cue, 1) if reading.focus.columns(m)), None)
    fitting = reading.focus.columns(left) or reading.columns(others[0].part)
    options = [
        option(Comparison(field(column), operator, (field(others[0]),)))
        for column in fitting
        if column != others[0] and column.part is others[0].part
        for operator in operators(reading, cue, field(column))
    ]
    if offered := reading.offer(Clause.FILTER, cue, options, assumed=left is None):
        reading.use(left, right)
    return offered


def _measured_names(reading: Reading, cue: Cue) -> list[Name]:
    links = reading.links
    near = [*links.before(cue, 1), *links.after(cue)]
    names = [m for m in near if isinstance(m, Name) and m not in reading.used]
    return [
        n
        for n in names
        if any(c.part in (Part.MEASURE, Part.TIME) for c in reading.focus.columns(n))
    ]


def _function(
    reading: Reading, cue: Cue, figure: Cue | None, operator: Operator, earlier: list[Aggregate]
) -> Function:
    if figure:
        return next(function for meaning, function in _FUNCTIONS.items() if figure.means(meaning))
    if earlier:
        return earlier[0].function
    than_any = "than any" in reading.links.question.folded(
        cue.start, len(reading.links.question.words)
    )
    return "max" if operator.startswith(">") != than_any else "min"


def _figure(target: Field, function: Function, within: tuple[Expression, ...]) -> Nested:
    tables = dict.fromkeys([target.source, *(f.source for f in find(Field, within))])
    sources = tuple(Source(table, table) for table in tables)
    return Nested(Block((Shown(Aggregate(function, target)),), sources, within))
