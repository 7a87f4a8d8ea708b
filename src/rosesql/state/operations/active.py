"""Rows that have a start and an end: those active at each period's end, and those lost in it."""

from datetime import date, timedelta

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.multiplicity import cut_to
from rosesql.state.operations.scalars import formula, is_missing, whole_numbers
from rosesql.state.periods import MONTHS_IN, bound, periods_between, shift, span_of, start_of
from rosesql.state.tree import find, rewrite_children, sources_used

_DAY = timedelta(days=1)
_SECONDS = {"day": 86_400, "week": 604_800} | {u: n * 2_629_746 for u, n in MONTHS_IN.items()}
_EARLIEST = date(1970, 1, 1)
_MOST_PERIODS = 10_000


def with_calendar(block: q.Block) -> q.Block:
    if not (found := find(q.Active, block)):
        return block
    active, has_churn = found[0], bool(find(q.Churn, block))
    periods = {bucket for bucket in find(q.Bucket, block) if find(q.Active, bucket)}
    if len(set(found)) > 1 or len(periods) > 1 or any(p.time != active for p in periods):
        raise StateError("Active rows are counted by one kind of calendar period. Keep just one.")
    first: q.Expression
    cut: q.Expression
    if periods:
        first, cut = q.Field("calendar", "first_day"), q.Field("calendar", "day_after")
        calendar = _calendar(active, next(iter(periods)).grain, block)
        on = (_runs(active, cut, first if has_churn else cut),)
        sources = (*block.sources, q.Source("calendar", query=calendar, on=on))
        day = q.Field("calendar", "last_day")
        plain = replace(block, sources=sources, every=None)
    elif has_churn and (span := span_of(block.filters, active)):
        first, cut = _value(span.first), _value(min(span.after, active.today + _DAY))
        others = (c for c in block.filters if not find(q.Active, c))
        plain = replace(block, filters=(*others, _runs(active, cut, first)))
    elif has_churn:
        raise StateError("Churn needs a period. Name one, or ask for it by month.")
    else:
        return rewrite_children(block, lambda node: _on_a_day(node, block))

    def change(node: q.Node) -> q.Node:
        if isinstance(node, q.Churn):
            at_first = q.Subtotal(node.figure, q.Comparison(active.start, "<", (first,)))
            return q.Rate(at_first, q.Comparison(active.end, "<", (cut,)))
        if isinstance(node, q.Aggregate) and has_churn:
            return q.Subtotal(node, _runs(active, cut, cut))
        if isinstance(node, q.Block | q.Combination):
            return node
        return day if periods and node == active else rewrite_children(node, change)

    return rewrite_children(plain, change)


def _on_a_day(node: q.Node, block: q.Block) -> q.Node:
    """A period stands for its last day, and one with no end for today."""
    match node:
        case q.Comparison(q.Active() as active, "<", (cut,)):
            return _runs(active, cut, cut)
        case q.Comparison(q.Active() as active, ">="):
            has_end = any((c.left, c.operator) == (active, "<") for c in find(q.Comparison, block))
            return q.Value(True) if has_end else _on_a_day(active, block)
        case q.Active():
            return _runs(node, _value(node.today + _DAY), _value(node.today + _DAY))
        case q.Block() | q.Combination():
            return node
    return rewrite_children(node, lambda child: _on_a_day(child, block))


def _runs(row: q.Active, before: q.Expression, until: q.Expression) -> q.Expression:
    goes_on = (is_missing(row.end), q.Comparison(row.end, ">=", (until,)))
    return q.AllOf((q.Comparison(row.start, "<", (before,)), q.AnyOf(goes_on)))


def _value(day: date) -> q.Value:
    return q.Value(day.isoformat())


def _calendar(active: q.Active, grain: str, block: q.Block) -> q.Block:
    """Counted back from the last period."""
    if grain not in _SECONDS:
        raise StateError("Active rows are counted by day, week, month, quarter or year. Pick one.")
    after = min(bound(block.filters, active, "<") or date.max, active.today + _DAY)
    first = bound(block.filters, active, ">=") or _EARLIEST
    count = min(len([*periods_between(first, after - _DAY, grain)]), _MOST_PERIODS)
    back, digits = whole_numbers(count)
    # Months differ in length, so they are stepped through by their middles.
    in_months = grain in MONTHS_IN
    anchor = shift(start_of(after - _DAY, grain), grain, 1) + 14 * _DAY * in_months

    def start(more: int) -> q.Formula:
        seconds = (anchor - _EARLIEST).days * _SECONDS["day"] - more * _SECONDS[grain]
        to_start = ", 'start of month'" * in_months
        return formula(f"DATE({seconds} - _1 * {_SECONDS[grain]}, 'unixepoch'{to_start})", back)

    is_last = q.Comparison(back, "=", (q.Value(0),))
    cut = formula("CASE WHEN _1 THEN DATE(_2) ELSE _3 END", is_last, _value(after), start(0))
    earliest = q.Block((q.Shown(q.Aggregate("min", active.start)),), block.sources)
    earliest = cut_to(sources_used(active.start), earliest)
    days = (start(1), formula("DATE(_1, '-1 day')", cut), cut)
    return q.Block(
        tuple(map(q.Shown, days, ("first_day", "last_day", "day_after"))),
        digits,
        (q.Comparison(back, "<", (q.Value(count),)), q.Comparison(cut, ">", (q.Nested(earliest),))),
        distinct=True,
    )
