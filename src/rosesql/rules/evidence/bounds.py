"""The conditions that compare a target with numbers or periods, in the form that it stores."""

from datetime import date

from rosesql.catalog.schema import Holds, Part
from rosesql.linking.mentions import Number, Period
from rosesql.linking.numbers import YEARS
from rosesql.rules.evidence.choices import Option, option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.periods import shift
from rosesql.state.query import (
    AllOf,
    AnyOf,
    Comparison,
    Expression,
    Operator,
    Value,
)
from rosesql.state.tree import find


def bounds(
    reading: Reading, target: Expression, operator: Operator, values: list[Number | Period]
) -> list[Option]:
    column = reading.column_of(target)
    numbers = [value.value for value in values if isinstance(value, Number)]
    if column and column.holds is Holds.DATE:
        return _during(reading, target, operator, values)
    if len(numbers) < len(values):
        years = [v.first.year if isinstance(v, Period) else v.value for v in values]
        last = values[-1].after.year - 1 if isinstance(values[-1], Period) else years[-1]
        spans = operator == "=" and last != years[0]
        return [
            compare(target, "between" if spans else operator, [years[0], last] if spans else years)
        ]
    if column and column.part is Part.TIME and not column.is_numeric:
        # Dates in some other spelling can be searched for a year, but not compared.
        pattern = Comparison(target, "like", (Value(f"%{numbers[0]}%"),))
        return [option(pattern)] if operator == "=" and len(numbers) == 1 else []
    return [compare(target, operator, numbers)]


def compare(
    target: Expression, operator: Operator, numbers: list[int] | list[int | float]
) -> Option:
    if len(numbers) > 1 and operator != "between":
        operator = "in"
    values = tuple(map(Value, sorted(numbers) if operator == "between" else numbers))
    written = option(target).written
    assert isinstance(written, Expression)
    return option(
        Comparison(target, operator, values), written=Comparison(written, operator, values)
    )


def _during(
    reading: Reading, target: Expression, operator: Operator, values: list[Number | Period]
) -> list[Option]:
    """Half-open bounds, so that the last day counts whatever its time."""
    spans = [_span(reading, target, value) for value in values]
    if not all(spans):
        return []
    if isinstance(values[0], Period) and values[0].clock and len(values) == 1:
        instant = Value(f"{values[0].first} {values[0].clock}:00"[:19])
        return [option(Comparison(target, operator, (instant,)))]
    ends = [(Value(span[0].isoformat()), Value(span[1].isoformat())) for span in spans if span]
    if operator == "between":
        ends, operator = [(ends[0][0], ends[-1][1])], "="
    conditions: list[Expression] = []
    for first, after in ends:
        start, stop = Comparison(target, ">=", (first,)), Comparison(target, "<", (after,))
        forms: dict[Operator, Expression] = {
            ">": Comparison(target, ">=", (after,)),
            "<": Comparison(target, "<", (first,)),
            ">=": start,
            "<=": stop,
        }
        conditions.append(forms.get(operator, AllOf((start, stop))))
    meant = conditions[0] if len(conditions) == 1 else AnyOf(tuple(conditions))
    return [option(meant, written=Comparison(target, operator, (Value(values[0].text),)))]


def _span(reading: Reading, target: Expression, value: Number | Period) -> tuple[date, date] | None:
    if isinstance(value, Number):
        year = int(value.value)
        return (date(year, 1, 1), date(year + 1, 1, 1)) if value.value in YEARS else None
    if not value.year_is_guessed:
        return value.first, value.after
    # "And February?" means February of the year that was being talked about.
    years = [int(n.value) for n in reading.links.all(Number) if n.value in YEARS]
    for bound in find(Comparison, reading.base.filters if reading.base else (), nested=True):
        text = str(getattr(bound.right[0], "value", "")) if bound.right else ""
        if bound.left == target and text[:4].isdigit():
            years.append(int(text[:4]))
    steps = years[0] - value.first.year if years else 0
    return shift(value.first, "year", steps), shift(value.after, "year", steps)
