"""Turns any comparison of a date with a named period into exact bounds."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from rosesql.catalog.parts import TIME_WORDS, has_word
from rosesql.catalog.schema import Catalog, Column, Holds, Part
from rosesql.errors import StateError
from rosesql.linking.period_words import read_period
from rosesql.short_sql.functions import TEMPLATES
from rosesql.short_sql.handles import handle_of
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import DAYS, formula
from rosesql.state.periods import Span, as_day, as_span, shift, with_whole_periods
from rosesql.state.query import (
    Active,
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Bucket,
    Comparison,
    Expression,
    Formula,
    History,
    Negation,
    Node,
    Value,
)
from rosesql.state.tree import find, rewrite

_FIRST_OF_A_YEAR = re.compile(r"(\d{4})-01-01")
_NUMBERED = {
    "month": "CAST(STRFTIME('%m', _1) AS INTEGER)",
    "day": "CAST(STRFTIME('%d', _1) AS INTEGER)",
    "quarter": "(CAST(STRFTIME('%m', _1) AS INTEGER) + 2) / 3",
}
_OLDEST_AGE = 200


def with_exact_periods(block: Block, catalog: Catalog, today: date) -> Block:
    for span in filter(
        None, map(as_span, find(AllOf, (block, *with_whole_periods(block.filters))))
    ):
        _check_holds_dates(column_of(span.time, block, catalog), catalog)
    block = rewrite(block, _Calendar(block, catalog, today).exact, nested=False)
    return replace(block, filters=with_whole_periods(block.filters))


def is_date(column: Column) -> bool:
    return column.holds is Holds.DATE or column.profile.is_date


def _check_holds_dates(column: Column | None, catalog: Catalog) -> None:
    """Any number may be a year, unless it is a key."""
    if not column or is_date(column) or has_word(column, TIME_WORDS):
        return
    if column.part is Part.KEY or column.holds is Holds.TEXT:
        dates = [handle_of(c.name) for c in catalog[column.table].columns if is_date(c)]
        advice = f" Use {' or '.join(dates)}." if dates else ""
        raise StateError(f"{handle_of(column.name)} holds no dates.{advice}")


@dataclass(frozen=True)
class _Calendar:
    block: Block
    catalog: Catalog
    today: date

    def exact(self, node: Node) -> Node:
        match node:
            case Bucket(time) if self._is_number(time):
                return time
            case Formula(template, (time, _)) if template == TEMPLATES["age"]:
                return self._years_since(time) if self._is_number(time) else node
            case Formula("_1 - _2", (end, start)) if self._is_date(end) and self._is_date(start):
                return formula(TEMPLATES["days"], start, end)
            case Comparison(_, _, right) if all(isinstance(side, Value) for side in right):
                return self._comparison(node, [v.value for v in right if isinstance(v, Value)])
        return node

    def _comparison(self, node: Comparison, values: list[object]) -> Expression:
        texts = ["today" if value == "now" else str(value).lower() for value in values]
        match node.left:
            case Bucket(_, "weekday") if node.operator.endswith("between"):
                raise StateError("Name each day of the week, with IN.")
            case Bucket(_, "weekday"):
                return Comparison(node.left, node.operator, tuple(map(_weekday, texts)))
            case Bucket(time, grain) if grain in _NUMBERED and all(map(_is_small, texts)):
                numbers = tuple(Value(int(text)) for text in texts)
                return Comparison(formula(_NUMBERED[grain], time), node.operator, numbers)
            case Bucket(time):
                return self._bounds(node, time, texts) or node
            case Formula(template, (born, Value(str(on)))) if template == TEMPLATES[
                "age"
            ] and as_day(on):
                return _born(node, born, on) or node
            case left if self._is_date(left):
                return self._bounds(node, left, texts) or node
            case left if self._is_number(left) and any(isinstance(v, str) for v in values):
                return self._as_year(node, texts)
        return node

    def _bounds(self, node: Comparison, time: Expression, texts: list[str]) -> Expression | None:
        if node.operator.endswith("like"):
            texts = [text.rstrip("%").rstrip("-") for text in texts]
        read = [read_period(text, self.today) for text in texts]
        spans = [Span(time, *span) for span in read if span]
        if not spans or len(spans) < len(texts):
            return None
        if isinstance(node.left, Bucket) and node.left.grain == "week":  # Named by its Monday.
            spans = [Span(time, s.first, max(s.after, shift(s.first, "week", 1))) for s in spans]
        first, after = Value(spans[0].first.isoformat()), Value(spans[-1].after.isoformat())
        operator = node.operator.removeprefix("not ")
        if operator in (">=", "<"):
            return Comparison(time, node.operator, (first,))
        if operator in (">", "<="):
            return Comparison(time, ">=" if operator == ">" else "<", (after,))
        if operator == "between":
            spans = [Span(time, spans[0].first, spans[-1].after)]
        within = AnyOf(tuple(span.condition for span in spans)) if spans[1:] else spans[0].condition
        return Negation(within) if operator == "!=" or operator != node.operator else within

    def _as_year(self, node: Comparison, texts: list[str]) -> Comparison:
        """A column of years is compared with whole years."""
        if node.operator in (">=", "<") and (year := _FIRST_OF_A_YEAR.fullmatch(texts[0])):
            return Comparison(node.left, node.operator, (Value(int(year[1])),))
        is_period = not texts[0].isdigit() and read_period(texts[0], self.today)
        column = column_of(node.left, self.block, self.catalog)
        if is_period and column and column.holds is Holds.NUMBER:
            raise StateError(f"{column.name} holds numbers, not dates. Compare it with one.")
        return node

    def _years_since(self, number: Expression) -> Expression:
        column = column_of(number, self.block, self.catalog)
        is_a_year = column and "year" in column.name.lower()
        return formula("_1 - _2", Value(self.today.year), number) if is_a_year else number

    def _is_date(self, node: Expression) -> bool:
        if isinstance(node, Aggregate) and node.function in ("min", "max") and node.argument:
            return self._is_date(node.argument)
        column = column_of(node, self.block, self.catalog)
        is_an_event = isinstance(node, History) and node.fact in ("first", "latest")
        return is_an_event or isinstance(node, Active) or (column is not None and is_date(column))

    def _is_number(self, node: Expression) -> bool:
        column = column_of(node, self.block, self.catalog)
        return column is not None and column.is_numeric and not is_date(column)


def _is_small(text: str) -> bool:
    return text.isdecimal() and len(text) <= 2


def _weekday(text: str) -> Value:
    """By name, or by SQLite's number, in which Sunday is 0."""
    for number, day in enumerate(DAYS, 1):
        if day.lower() in text or text in (str(number), str(number % 7)):
            return Value(f"{number} {day}")
    raise StateError(f"{text!r} is no day of the week. Write one like 'Monday'.")


def _born(node: Comparison, born: Expression, on: str) -> Comparison | None:
    """An age as a date of birth, which is exact and can use an index."""
    match node.operator, node.right:
        case ((">=" | ">" | "<" | "<=") as operator, (Value(int(age)),)) if 0 <= age < _OLDEST_AGE:
            reached = age + (operator in (">", "<="))
            too_young = shift(date.fromisoformat(on[:10]), "year", -reached) + timedelta(days=1)
            bound = (Value(too_young.isoformat()),)
            return Comparison(born, "<" if operator.startswith(">") else ">=", bound)
    return None
