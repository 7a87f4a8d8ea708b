"""Takes a figure apart into its aggregates, each with its own conditions and its weight."""

from dataclasses import dataclass
from fractions import Fraction

from sqlglot import exp

from rosesql.state import query as q
from rosesql.state.operations.scalars import formula
from rosesql.state.templates import parse_template
from rosesql.state.tree import aggregates, children

Sum = list[tuple[q.Expression | None, Fraction]]
"""Each term with its factor. A constant has no term."""


@dataclass(frozen=True)
class Part:
    figure: q.Aggregate
    conditions: tuple[q.Expression, ...]
    weight: Fraction | None
    """None where the figure is no weighted sum of its parts, as a ratio is not."""

    def value(self, shared: tuple[q.Expression, ...]) -> q.Expression:
        """What one row adds to the figure, in its unit. Every row meets the `shared` conditions."""
        is_counted = self.figure.function == "count" or not self.figure.argument
        value = q.Value(1) if is_counted else self.figure.argument
        assert value
        if self.weight not in (None, 1):
            times, over = Fraction(self.weight or 0).as_integer_ratio()
            value = formula(
                "_1" + f" * {times}" * (times != 1) + f" / {over}.0" * (over != 1), value
            )
        own = tuple(condition for condition in self.conditions if condition not in shared)
        return formula("CASE WHEN _1 THEN _2 END", q.AllOf(own), value) if own else value


def parts_of(
    node: q.Node, conditions: tuple[q.Expression, ...] = (), weight: Fraction | None = Fraction(1)
) -> list[Part]:
    terms: Sum | None = None
    match node:
        case q.Aggregate():
            return [Part(node, conditions, weight)]
        case q.Subtotal(figure, condition):
            return parts_of(figure, (*conditions, condition), weight)
        case q.Retained(figure, over, int(at)):
            return parts_of(figure, (*conditions, q.Comparison(over, "=", (q.Value(at),))))
        case q.Share(figure):
            return parts_of(figure, conditions, weight)
        case q.Difference(later, earlier):
            terms = [(later, Fraction(1)), (earlier, Fraction(-1))]
        case q.Ratio(numerator, denominator):
            return parts_of(formula("_1 / _2", numerator, denominator), conditions, weight)
        case q.Formula():
            terms = _as_sum(parse_template(node), node.arguments)
        case q.Block() | q.Combination():
            return []
    if weight and terms and all(term and aggregates(term) for term, _ in terms):
        return [p for term, by in terms if term for p in parts_of(term, conditions, weight * by)]
    return [part for child in children(node) for part in parts_of(child, conditions, None)]


def _as_sum(node: exp.Expr, arguments: tuple[q.Expression, ...]) -> Sum | None:
    if isinstance(node, exp.Column):
        term = arguments[int(node.name[1:]) - 1]
        is_a_number = isinstance(term, q.Value) and type(term.value) in (int, float)
        number = term.value if isinstance(term, q.Value) and is_a_number else None
        return [(term, Fraction(1))] if number is None else [(None, Fraction(str(number)))]
    if isinstance(node, exp.Literal) and node.is_number:
        return [(None, Fraction(node.name))]
    if isinstance(node, exp.Paren | exp.Cast | exp.Round | exp.Coalesce):
        return _as_sum(node.this, arguments)
    if isinstance(node, exp.Neg):
        return _times(_as_sum(node.this, arguments), Fraction(-1))
    if not isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div):
        return None
    left, right = (_as_sum(side, arguments) for side in (node.this, node.expression))
    match node, left, right:
        case exp.Add() | exp.Sub(), list(), list():
            return [*left, *(_times(right, Fraction(-1 if isinstance(node, exp.Sub) else 1)) or ())]
        case (exp.Mul(), other, [(None, factor)]) | (exp.Mul(), [(None, factor)], other):
            return _times(other, factor)
        case exp.Div(), _, [(None, divisor)] if divisor:
            return _times(left, 1 / divisor)
    return None


def _times(terms: Sum | None, factor: Fraction) -> Sum | None:
    return terms and [(term, by * factor) for term, by in terms]
