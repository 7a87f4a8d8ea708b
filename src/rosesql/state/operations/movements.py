"""Splits a figure's change between two periods into each group's part, by volume and by rate."""

from datetime import timedelta

from msgspec.structs import replace
from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.operations.scalars import formula
from rosesql.state.periods import Span, as_span, span_of
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, rewrite

_UNSPLIT = (q.Share, q.Running, q.Change, q.Moving, q.Churn, q.Retained, q.Ratio, q.Rate)


def quotient_of(figure: q.Expression) -> tuple[q.Expression, q.Expression | None]:
    """A numerator and a denominator that both add up. A sum or a count has no denominator."""
    parts: tuple[q.Expression, q.Expression | None] = figure, None
    match figure:
        case q.Aggregate("avg"):
            parts = replace(figure, function="sum"), replace(figure, function="count")
        case q.Rate(whole, condition):
            parts = formula("100.0 * _1", q.Subtotal(whole, condition)), whole
        case q.Ratio(numerator, denominator):
            parts = numerator, denominator
        case q.Formula(dialect=dialect):  # As a glossary writes a quotient.
            tree = parse_template(figure)
            tree = tree.this.unnest() if isinstance(tree, exp.Round) else tree
            if isinstance(tree, exp.Div) and tree.expression.find(exp.Column):
                above, below = (side.sql(dialect) for side in (tree.this, tree.expression))
                parts = replace(figure, template=above), replace(figure, template=below)
    for node in find(q.Node, filter(None, parts)):
        is_a_total = not isinstance(node, q.Aggregate) or node.function in ("sum", "count")
        is_of_rows = any(node in find(q.Node, each) for each in find(q.Aggregate, figure))
        if not is_a_total or (isinstance(node, _UNSPLIT) and not is_of_rows):
            raise StateError(
                "Only the change in a total, a count, an average or a rate can be split into "
                "parts. Ask about one of those."
            )
    return parts


def parts_of(movement: q.Movement) -> list[q.Movement]:
    figure = movement.figure
    has_rate = quotient_of(figure)[1] or {a.function for a in find(q.Aggregate, figure)} == {"sum"}
    parts: tuple[q.MovementPart, ...] = ("earlier", "later", "change", "volume", "rate")
    return [replace(movement, part=part) for part in parts[: 5 if has_rate else 3]]


def periods_of(movement: q.Movement, block: q.Block) -> tuple[Span, Span]:
    if not (later := span_of(block.filters, movement.time)):
        raise StateError("To see where a figure moved, name the period that it moved in.")
    earlier = (movement.against and as_span(movement.against)) or later.before
    if movement.days:
        days = min(movement.days, (earlier.after - earlier.first).days)
        earlier = Span(earlier.time, earlier.first, earlier.first + timedelta(days=days))
    return earlier, later


def over_both_periods(movement: q.Movement, block: q.Block) -> q.Block:
    earlier, later = periods_of(movement, block)
    own = (later.condition, *later.condition.conditions)
    others = (condition for condition in block.filters if condition not in own)
    return replace(block, filters=(*others, q.AnyOf((earlier.condition, later.condition))))


def with_movements(block: q.Block) -> q.Block:
    def change(node: q.Node) -> q.Node:
        return _part(node, block) if isinstance(node, q.Movement) else node

    found = find(q.Movement, block)
    return rewrite(over_both_periods(found[0], block), change, nested=False) if found else block


def _part(movement: q.Movement, block: q.Block) -> q.Expression:
    periods, part = periods_of(movement, block), movement.part

    def in_each(figure: q.Expression) -> list[q.Expression]:
        return [q.Subtotal(figure, period.condition) for period in periods]

    if part in ("earlier", "later"):
        return in_each(movement.figure)[part == "later"]
    numerator, denominator = quotient_of(movement.figure)
    amounts = in_each(numerator)
    sizes = in_each(denominator or replace(find(q.Aggregate, numerator)[0], function="count"))
    rates = list(map(q.Ratio, amounts, sizes))
    change: q.Expression = q.Difference(amounts[1], amounts[0])
    rate = formula("COALESCE(_1 * (_3 - _2), 0)", sizes[1], *rates)
    if denominator:
        wholes = [formula("SUM(_1) OVER ()", size) for size in sizes]
        overall = map(q.Ratio, (formula("SUM(_1) OVER ()", amount) for amount in amounts), wholes)
        weights = list(map(q.Ratio, sizes, wholes))
        # A group that only grows moves the whole by as much as it differs from it.
        centred = "_2 - _1 - (_4 - _3) * (_5 + _6) / 2.0"
        change = formula(centred, *map(q.Ratio, amounts, wholes), *weights, *overall)
        rate = formula("COALESCE((_1 + _2) / 2.0 * (_4 - _3), 0)", *weights, *rates)
    return {"change": change, "rate": rate, "volume": q.Difference(change, rate)}[part]
