"""The operations that need no other row of the result. Their formulas are in SQLite's dialect."""

from collections.abc import Iterable
from functools import reduce

from msgspec.structs import replace

from rosesql.state import query as q
from rosesql.state.tree import N, rewrite

SCALARS = (q.Bucket, q.Ratio, q.Subtotal, q.Rate, q.Difference)
FISCAL = "DATE(_1, 'start of month', _2, 'start of day')"
"""Moves a date by some months, so that its year is the one in which its fiscal year ends."""

_AS_DIGITS = "CAST(STRFTIME('%Y%m%d', {}) AS INTEGER)"
WHOLE_YEARS = f"({_AS_DIGITS.format('_2')} - {_AS_DIGITS.format('_1')}) / 10000"
DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_NAMED_DAYS = " ".join(f"WHEN '{n % 7}' THEN '{n} {day}'" for n, day in enumerate(DAYS, 1))
_BUCKETS = {
    "day": "STRFTIME('%Y-%m-%d', _1)",
    "week": "STRFTIME('%Y-%m-%d', _1, '-6 days', 'weekday 1')",
    "month": "STRFTIME('%Y-%m', _1)",
    "quarter": "STRFTIME('%Y-Q', _1) || ((CAST(STRFTIME('%m', _1) AS INTEGER) + 2) / 3)",
    "year": "STRFTIME('%Y', _1)",
    "weekday": f"CASE STRFTIME('%w', _1) {_NAMED_DAYS} END",
}


def formula(template: str, *arguments: q.Expression) -> q.Formula:
    return q.Formula(template, arguments, "sqlite")


def percentage(part: q.Expression, whole: q.Expression) -> q.Formula:
    return formula("100.0 * _1 / NULLIF(_2, 0)", part, whole)


def is_known(value: q.Expression) -> q.Comparison:
    return q.Comparison(value, "is not", (q.Value(None),))


def is_missing(value: q.Expression) -> q.Comparison:
    return q.Comparison(value, "is", (q.Value(None),))


def equals(key: q.Expression, value: q.Value) -> q.Comparison:
    return q.Comparison(key, "is" if value.value is None else "=", (value,))


def listed_rows(column: str, values: Iterable[str | int]) -> q.Query:
    rows: list[q.Query] = [q.Block((q.Shown(q.Value(value), column),)) for value in values]
    return reduce(lambda left, right: q.Combination("union all", left, right), rows)


def whole_numbers(count: int) -> tuple[q.Expression, tuple[q.Source, ...]]:
    """At least `count` of them, from 0. By digits, as Trino's recursion stops at ten levels."""
    names = [f"digit_{place}" for place in range(len(str(max(count - 1, 0))))]
    digits: list[q.Expression] = [q.Field(name, "n") for name in names]
    number = reduce(lambda high, low: formula("_1 * 10 + _2", high, low), digits)
    return number, tuple(q.Source(name, query=listed_rows("n", range(10))) for name in names)


def with_pivoted_cells(block: q.Block) -> q.Block:
    def cell(node: q.Node) -> q.Node:
        if not isinstance(node, q.Pivot):
            return node
        return q.Subtotal(node.figure, equals(node.key, node.value)) if node.value else node.figure

    return rewrite(block, cell, nested=False)


def as_formulas(tree: N) -> N:
    return rewrite(tree, _as_formula)


def _as_formula(node: q.Node) -> q.Node:
    match node:
        case q.Bucket(time, grain):
            return formula(_BUCKETS[grain], time)
        case q.Ratio(numerator, denominator):
            return formula("CAST(_1 AS REAL) / NULLIF(_2, 0)", numerator, denominator)
        case q.Subtotal(figure, condition):
            return _only_where(figure, condition)
        case q.Rate(figure, condition):
            return percentage(_only_where(figure, condition), figure)
        case q.Difference(later, earlier, percent):
            gain = formula("_1 - _2", later, earlier)
            # From -10 to -5 is a rise.
            return percentage(gain, formula("ABS(_1)", earlier)) if percent else gain
    return node


def _only_where(figure: q.Expression, condition: q.Expression) -> q.Expression:
    def restrict(node: q.Node) -> q.Node:
        if not isinstance(node, q.Aggregate):
            return node
        value = (
            q.Value(1) if not node.argument or isinstance(node.argument, q.Star) else node.argument
        )
        otherwise = " ELSE 0" if node.function == "sum" else ""
        picked = formula(f"CASE WHEN _1 THEN _2{otherwise} END", condition, value)
        return replace(node, argument=picked)

    return rewrite(figure, restrict, nested=False)
