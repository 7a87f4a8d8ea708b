"""A balance, taken from the last snapshot of each period."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.state.multiplicity import cut_to, join_pairs
from rosesql.state.operations.own_dates import as_dated_for
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Combination,
    Comparison,
    Expression,
    Field,
    Nested,
    Node,
    Shown,
    Subtotal,
)
from rosesql.state.tree import find, rewrite, rewrite_children, sources_used

_PERIODS = frozenset({"year", "fy", "quarter", "month", "week", "period"})


def at_period_ends(block: Block) -> Block:
    ends: set[Expression] = set()

    def visit(node: Node, conditions: tuple[Expression, ...]) -> Node:
        if isinstance(node, Aggregate) and node.at_last:
            own = (as_dated_for(node, block, condition) for condition in conditions)
            ends.add(end := is_last(node.at_last, as_dated_for(node, block, block), own))
            return Subtotal(_at_any_time(node), end)
        if isinstance(node, Block | Combination):
            return node
        more = (node.condition,) if isinstance(node, Subtotal) else ()
        return rewrite_children(node, lambda child: visit(child, (*conditions, *more)))

    apart = rewrite_children(block, lambda child: visit(child, block.filters))
    if len(ends) != 1 or not all(figure.at_last for figure in find(Aggregate, block)):
        return apart
    plain = rewrite(block, lambda n: _at_any_time(n) if isinstance(n, Aggregate) else n, False)
    return replace(plain, filters=(*block.filters, *ends))


def _at_any_time(figure: Aggregate) -> Aggregate:
    """Beside figures of other dates the mark stays, so that a period with no snapshot is not 0."""
    return figure if figure.dated_by else replace(figure, at_last=None)


def is_last(time: Expression, block: Block, conditions: Iterable[Expression]) -> Comparison:
    """Only what is said of time picks the date, so an account that has left counts as nothing."""
    dates, own = find(Field, time), sources_used(time)
    calendars = [other.source for one, other in join_pairs(block) if one in dates]

    def is_of_time(node: Expression) -> bool:
        return all(
            field in dates
            or field.source in calendars
            or (field.source in own and _PERIODS.intersection(words(field.column)[-1:]))
            for field in find(Field, node)
        )

    last = Block(
        (Shown(Aggregate("max", time)),),
        block.sources,
        tuple(filter(is_of_time, _parts(conditions))),
        tuple(filter(is_of_time, block.groups)),
    )
    return Comparison(time, "in", (Nested(cut_to([*own, *calendars], last)),))


def _parts(conditions: Iterable[Expression]) -> Iterator[Expression]:
    for condition in conditions:
        yield from _parts(condition.conditions) if isinstance(condition, AllOf) else [condition]
