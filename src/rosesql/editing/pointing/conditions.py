"""A condition as a chip's editor shows it, and the condition that the editor sends back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import Enum, auto
from typing import cast

from rosesql.catalog.names import fold
from rosesql.catalog.schema import Column, Holds
from rosesql.cells import as_text
from rosesql.editing.pointing.typed_values import as_number, as_time, as_truth
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.short_sql import DIALECT
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import is_missing
from rosesql.state.periods import Span, as_day, as_span, period_name, shift
from rosesql.state.query import (
    AllOf,
    AnyOf,
    Block,
    Bucket,
    Comparison,
    Expression,
    Formula,
    Negation,
    Node,
    Operator,
    Value,
)

_DAY = timedelta(days=1)
_ORDERED = ("=", "!=", "<", "<=", ">", ">=", "between")
_LISTS: dict[str, Operator] = {"=": "in", "!=": "not in"}
_AS_EDITED = {"in": "=", "not in": "!="}
_MISSING = ("is", "is not")


class Sort(Enum):
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()
    TRUTH = auto()


@dataclass(frozen=True)
class Test:
    subject: Expression
    operator: str
    values: tuple[str, ...]
    sort: Sort
    column: Column | None
    keeps_missing: bool = False
    """ "Not this" keeps the rows that have no value."""

    @property
    def operators(self) -> list[str]:
        usual = {Sort.TEXT: ("=", "!=", "like", "not like"), Sort.TRUTH: ("=", "!=")}
        return list(dict.fromkeys([*usual.get(self.sort, _ORDERED), self.operator]))


def as_test(condition: Node, block: Block, knowledge: Knowledge) -> Test | None:
    if isinstance(condition, AllOf) and (span := as_span(condition)):
        days = (span.first.isoformat(), (span.after - _DAY).isoformat())
        return Test(span.time, "between", days, Sort.DATE, None)
    keeps_missing = False
    match condition:
        case AnyOf((Comparison(left, "!=" | "not in") as own, other)) if other == is_missing(left):
            condition, keeps_missing = own, True
    if not isinstance(condition, Comparison):
        return None
    values = [each.value for each in condition.right if isinstance(each, Value)]
    if not values or len(values) < len(condition.right):
        return None
    if condition.operator in _MISSING and values != [None]:
        return None
    column = column_of(condition.left, block, knowledge.catalog)
    texts = tuple(as_text(value) for value in values if value is not None)
    operator = _AS_EDITED.get(condition.operator, condition.operator)
    sort = Sort.TEXT if "like" in operator else _sort(values[0], column)
    return Test(condition.left, operator, texts, sort, column, keeps_missing)


def among(subject: Expression, operator: str, values: Sequence[Value]) -> Comparison:
    """`operator` is = or !=."""
    values = tuple(dict.fromkeys(values))
    return Comparison(subject, _LISTS[operator] if values[1:] else cast(Operator, operator), values)


def period_named(key: Expression, value: Value) -> Span | None:
    """From a bucket's name, such as 2024-Q3."""
    if not isinstance(key, Bucket) or key.grain == "weekday" or not isinstance(value.value, str):
        return None
    year, _, quarter = value.value.partition("-Q")
    try:
        start = f"{year}-{int(quarter) * 3 - 2:02}" if quarter else year
        first = date.fromisoformat(f"{start}-01-01"[:10])
        return Span(key.time, first, shift(first, key.grain, 1))
    except (ValueError, OverflowError):
        return None


def conditions_for(
    test: Test, operator: str, texts: Sequence[str], knowledge: Knowledge
) -> tuple[Expression, ...]:
    operator = _AS_EDITED.get(operator, operator)
    _check(test, operator, texts)
    subject, known = test.subject, cast(Operator, operator)
    if operator in _MISSING:
        return (Comparison(subject, known, (Value(None),)),)
    if "like" in operator:
        pattern = texts[0] if "%" in texts[0] or operator == test.operator else f"%{texts[0]}%"
        return (Comparison(subject, known, (Value(pattern),)),)
    if test.sort is Sort.DATE and (by_day := _by_days(subject, operator, texts)):
        return by_day
    values = [value for text in texts for value in _values(text, test, operator, knowledge)]
    if operator in _LISTS:
        own = among(subject, operator, values)
        keeps = test.keeps_missing and operator == "!="
        return (AnyOf((own, is_missing(subject))) if keeps else own,)
    if test.column and test.column.holds is Holds.NUMERIC_TEXT:
        subject = Formula("CAST(_1 AS REAL)", (subject,), DIALECT)
    return (Comparison(subject, known, tuple(values)),)


def _check(test: Test, operator: str, texts: Sequence[str]) -> None:
    if operator not in test.operators:
        raise InputError(f"Choose an operator from: {', '.join(test.operators)}.")
    if any("\0" in text for text in texts):
        raise InputError("A value cannot hold a NUL character. Take it out.")
    if operator.endswith("between"):
        if len(texts) != 2:
            raise InputError("Give two values: the lowest and the highest.")
    elif operator not in _MISSING and (not texts or (texts[1:] and operator not in _LISTS)):
        raise InputError("Give a value." if not texts else f"Give one value for {operator}.")


def _sort(value: object, column: Column | None) -> Sort:
    if isinstance(value, bool):
        return Sort.TRUTH
    if column and column.holds is Holds.DATE and (value is None or as_day(value)):
        return Sort.DATE
    if isinstance(value, int | float) or (column and column.is_numeric):
        return Sort.NUMBER
    return Sort.TEXT


def _values(text: str, test: Test, operator: str, knowledge: Knowledge) -> list[Value]:
    column = test.column
    if isinstance(key := test.subject, Bucket) and key.grain != "weekday":
        span = period_named(key, Value(text))
        if not span or period_name(span.first, key.grain) != text:
            example = period_name(date(2024, 3, 4), key.grain)
            raise InputError(f"That names no {key.grain}. Type one such as {example}.")
    if test.sort is Sort.TRUTH:
        return [Value(as_truth(text))]
    if test.sort is Sort.DATE:
        as_time(text)
        return [Value(text.strip())]
    if test.sort is Sort.NUMBER:
        number = as_number(text)
        # A postcode keeps its leading zeros.
        is_code = column and column.holds is Holds.NUMERIC_TEXT and operator in _LISTS
        return [Value(text.strip() if is_code else number)]
    stored = knowledge.values.exactly(text).get(column, []) if column else []
    same = [each for each in stored if fold(each).split() == fold(text).split()]
    return list(map(Value, same if same and operator in _LISTS else [text]))


def _by_days(time: Expression, operator: str, texts: Sequence[str]) -> tuple[Expression, ...]:
    """A day means all of it, whatever time of day the cells hold."""
    days: list[date] = list(map(as_time, texts))
    if any(isinstance(day, datetime) for day in days):
        return ()
    if operator.endswith("between") and days[0] > days[1]:
        raise InputError("The period ends before it starts. Give the earlier day first.")
    spans = [Span(time, day, day + _DAY) for day in days]
    if operator.endswith("between"):
        spans = [Span(time, days[0], days[1] + _DAY)]
    first, after = Value(spans[0].first.isoformat()), Value(spans[0].after.isoformat())
    bounds = {">=": (">=", first), ">": (">=", after), "<": ("<", first), "<=": ("<", after)}
    if operator in bounds:
        sign, day = bounds[operator]
        return (Comparison(time, cast(Operator, sign), (day,)),)
    if operator in ("=", "between"):
        periods = tuple(span.condition for span in spans)
        return (AnyOf(periods),) if periods[1:] else periods[0].conditions
    return tuple(Negation(span.condition) for span in spans)
