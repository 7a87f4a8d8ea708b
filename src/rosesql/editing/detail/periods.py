"""A running total, a change or a moving figure of one group, as a figure over the rows it took."""

from datetime import date

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.cells import as_literal
from rosesql.state import query as q
from rosesql.state.operations.layers import PLACES, WINDOWS
from rosesql.state.operations.partial_periods import like_with_like
from rosesql.state.periods import Span, shift
from rosesql.state.tree import find

Series = q.Running | q.Change | q.Moving
_MOST_GROUPS = 10_000


def over_its_periods(window: Series, own: q.Value, others: q.Block, probe: Probe) -> q.Expression:
    """`others` is the block, with the group's other keys among its filters."""
    figure, over = window.figure, window.over
    if isinstance(over, q.Bucket) and over.grain in PLACES and not isinstance(window, q.Running):
        first = _first_day(str(own.value), over.grain)
        span = Span(over.time, first, shift(first, over.grain, 1))
        if isinstance(window, q.Moving):
            start = shift(first, over.grain, 1 - window.steps)
            return q.Subtotal(figure, Span(over.time, start, span.after).condition)
        later, earlier = (s.condition for s in (span, span.shifted(over.grain, -window.steps)))
        ends = (q.Subtotal(figure, later), q.Subtotal(figure, earlier))
        return q.Difference(*ends, like_with_like=window.like_with_like)
    so_far = q.Comparison(over, "<=", (own,))
    if isinstance(window, q.Running) and (window.distinct or not others.group_filters):
        return q.Subtotal(figure, so_far)
    # Only the database knows which groups came before this one and were kept.
    kept = (c for c in others.group_filters if not any(find(kind, c) for kind in WINDOWS))
    series = q.Block(
        (q.Shown(over),),
        others.sources,
        (*others.filters, so_far),
        others.groups,
        tuple(kept),
        (q.Ordering(over, descending=True),),
        definitions=others.definitions,
    )
    keys = tuple(q.Value(as_literal(key)) for (key,) in probe.rows(series, _MOST_GROUPS))

    def of(groups: tuple[q.Value, ...]) -> q.Subtotal:
        return q.Subtotal(figure, q.Comparison(over, "in", groups))

    if isinstance(window, q.Change):
        return q.Difference(of(keys[:1]), of(keys[window.steps :][:1]))
    return of(keys[: window.steps] if isinstance(window, q.Moving) else keys)


def as_compared(figure: q.Expression, block: q.Block, probe: Probe) -> q.Expression:
    """A change into a partial period took only the same days of the earlier one."""
    if not isinstance(figure, q.Difference):
        return figure
    match like_with_like(replace(block, shown=(q.Shown(figure),))).shown[0].expression:
        case q.Formula(arguments=(q.Value(period), q.Nested(partial), cut, whole)):
            return cut if probe.rows(partial) == [[period]] else whole
    return figure


def _first_day(period: str, grain: str) -> date:
    if grain == "quarter":
        return date(int(period[:4]), int(period[-1]) * 3 - 2, 1)
    return date.fromisoformat(f"{period}-01-01"[:10])
