"""A change into the period in which the data ends, against the same days of the earlier one."""

from datetime import timedelta

from msgspec.structs import replace

from rosesql.state import query as q
from rosesql.state.multiplicity import cut_to
from rosesql.state.operations.scalars import formula
from rosesql.state.periods import MONTHS_IN, QUIET_SHARE, as_span, bound, period_name
from rosesql.state.tree import rewrite, sources_used

_PART = "CAST(STRFTIME('%{}', _1) AS INTEGER)"
# Each month is given 31 days, so that a date has the same number in a leap year.
_DAY_OF = {
    "week": (f"({_PART.format('w')} + 6) % 7 + 1", 7),
    **{
        unit: (f"({_PART.format('m')} - 1) % {months} * 31 + {_PART.format('d')}", 31 * months)
        for unit, months in MONTHS_IN.items()
    },
    "month": (_PART.format("d"), 31),
}


def compared_period(node: q.Node) -> tuple[q.Bucket, q.Expression] | None:
    """The kind of period that a change is between, and the name of the later one."""
    match node:
        case q.Change(over=q.Bucket() as over) if over.grain in _DAY_OF:
            return over, over
        case q.Difference(q.Subtotal(_, later), q.Subtotal(_, earlier)):
            new, old = as_span(later), as_span(earlier)
            for unit in ("week", "month", "quarter", "year"):
                if new and old and new.unit == old.unit == unit and new.time == old.time:
                    return q.Bucket(new.time, unit), q.Value(period_name(new.first, unit))
    return None


def like_with_like(block: q.Block) -> q.Block:
    def either(node: q.Node) -> q.Node:
        if not isinstance(node, q.Change | q.Difference) or not node.like_with_like:
            return node
        whole = replace(node, like_with_like=False)
        if not (compared := compared_period(node)):
            return whole
        over, period = compared
        (day, days), last = _DAY_OF[over.grain], q.Field("data", "last_day")
        data = (q.Source("data", query=_last_day(over.time, block)),)
        reached = q.Nested(q.Block((q.Shown(formula(day, last)),), data))
        falls_short = q.Comparison(
            formula(day, last), "<", (q.Value(round(days * (1 - QUIET_SHARE))),)
        )
        partial = q.Nested(q.Block((q.Shown(q.Bucket(last, over.grain)),), data, (falls_short,)))
        so_far = q.Comparison(formula(day, over.time), "<=", (reached,))
        cut = (
            replace(whole, figure=q.Subtotal(whole.figure, so_far))
            if isinstance(whole, q.Change)
            else replace(whole, earlier=q.Subtotal(whole.earlier, so_far))
        )
        return formula("CASE _1 WHEN _2 THEN _3 ELSE _4 END", period, partial, cut, whole)

    return rewrite(block, either, nested=False)


def _last_day(time: q.Expression, block: q.Block) -> q.Block:
    """That of the whole table, or the last that is asked for."""
    last: q.Expression = formula("DATE(_1)", q.Aggregate("max", time))
    after = bound(block.filters, time, "<")
    if asked := after - timedelta(days=1) if after else bound(block.filters, time, "<="):
        end = formula("DATE(_1)", q.Value(asked.isoformat()))
        last = formula(
            "CASE WHEN _1 THEN _2 ELSE _3 END", q.Comparison(last, "<", (end,)), last, end
        )
    return cut_to(sources_used(time), q.Block((q.Shown(last, "last_day"),), block.sources))
