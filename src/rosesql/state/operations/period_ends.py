"""A balance, taken from the last snapshot of each period."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.state import query as q
from rosesql.state.multiplicity import cut_to, join_pairs
from rosesql.state.operations.own_dates import as_dated_for
from rosesql.state.tree import find, rewrite, rewrite_children, sources_used

_PERIODS = frozenset({"year", "fy", "quarter", "month", "week", "period"})


def at_period_ends(block: q.Block) -> q.Block:
    ends: set[q.Expression] = set()

    def visit(node: q.Node, conditions: tuple[q.Expression, ...]) -> q.Node:
        if isinstance(node, q.Aggregate) and node.at_last:
            own = (as_dated_for(node, block, condition) for condition in conditions)
            ends.add(end := is_last(node.at_last, as_dated_for(node, block, block), own))
            return q.Subtotal(_at_any_time(node), end)
        if isinstance(node, q.Block | q.Combination):
            return node
        more = (node.condition,) if isinstance(node, q.Subtotal) else ()
        return rewrite_children(node, lambda child: visit(child, (*conditions, *more)))

    apart = rewrite_children(block, lambda child: visit(child, block.filters))
    if len(ends) != 1 or not all(figure.at_last for figure in find(q.Aggregate, block)):
        return apart
    plain = rewrite(block, lambda n: _at_any_time(n) if isinstance(n, q.Aggregate) else n, False)
    return replace(plain, filters=(*block.filters, *ends))


def _at_any_time(figure: q.Aggregate) -> q.Aggregate:
    """Beside figures of other dates the mark stays, so that a period with no snapshot is not 0."""
    return figure if figure.dated_by else replace(figure, at_last=None)


def is_last(time: q.Expression, block: q.Block, conditions: Iterable[q.Expression]) -> q.Comparison:
    """Only what is said of time picks the date, so an account that has left counts as nothing."""
    dates, own = find(q.Field, time), sources_used(time)
    calendars = [other.source for one, other in join_pairs(block) if one in dates]

    def is_of_time(node: q.Expression) -> bool:
        return all(
            field in dates
            or field.source in calendars
            or (field.source in own and _PERIODS.intersection(words(field.column)[-1:]))
            for field in find(q.Field, node)
        )

    last = q.Block(
        (q.Shown(q.Aggregate("max", time)),),
        block.sources,
        tuple(filter(is_of_time, _parts(conditions))),
        tuple(filter(is_of_time, block.groups)),
    )
    return q.Comparison(time, "in", (q.Nested(cut_to([*own, *calendars], last)),))


def _parts(conditions: Iterable[q.Expression]) -> Iterator[q.Expression]:
    for condition in conditions:
        yield from _parts(condition.conditions) if isinstance(condition, q.AllOf) else [condition]
