"""A change into the period in which the data ends, against the same days of the earlier one."""

from datetime import timedelta

from msgspec.structs import replace

from rosesql.state.multiplicity import cut_to
from rosesql.state.operations.scalars import formula
from rosesql.state.periods import MONTHS_IN, QUIET_SHARE, as_span, bound, period_name
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Difference,
    Expression,
    Field,
    Nested,
    Node,
    Shown,
    Source,
    Subtotal,
    Value,
)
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


def compared_period(node: Node) -> tuple[Bucket, Expression] | None:
    """The kind of period that a change is between, and the name of the later one."""
    match node:
        case Change(over=Bucket() as over) if over.grain in _DAY_OF:
            return over, over
        case Difference(Subtotal(_, later), Subtotal(_, earlier)):
            new, old = as_span(later), as_span(earlier)
            for unit in ("week", "month", "quarter", "year") if new and old else ():
                if new and old and new.unit == old.unit == unit and new.time == old.time:
                    return Bucket(new.time, unit), Value(period_name(new.first, unit))
    return None


def like_with_like(block: Block) -> Block:
    def either(node: Node) -> Node:
        if not isinstance(node, Change | Difference) or not node.like_with_like:
            return node
        whole = replace(node, like_with_like=False)
        if not (compared := compared_period(node)):
            return whole
        over, period = compared
        (day, days), last = _DAY_OF[over.grain], Field("data", "last_day")
        data = (Source("data", query=_last_day(over.time, block)),)
        reached = Nested(Block((Shown(formula(day, last)),), data))
        falls_short = Comparison(formula(day, last), "<", (Value(round(days * (1 - QUIET_SHARE))),))
        partial = Nested(Block((Shown(Bucket(last, over.grain)),), data, (falls_short,)))
        so_far = Comparison(formula(day, over.time), "<=", (reached,))
        cut = (
            replace(whole, figure=Subtotal(whole.figure, so_far))
            if isinstance(whole, Change)
            else replace(whole, earlier=Subtotal(whole.earlier, so_far))
        )
        return formula("CASE _1 WHEN _2 THEN _3 ELSE _4 END", period, partial, cut, whole)

    return rewrite(block, either, nested=False)


def _last_day(time: Expression, block: Block) -> Block:
    """That of the whole table, or the last that is asked for."""
    last: Expression = formula("DATE(_1)", Aggregate("max", time))
    after = bound(block.filters, time, "<")
    if asked := after - timedelta(days=1) if after else bound(block.filters, time, "<="):
        end = formula("DATE(_1)", Value(asked.isoformat()))
        last = formula("CASE WHEN _1 THEN _2 ELSE _3 END", Comparison(last, "<", (end,)), last, end)
    return cut_to(sources_used(time), Block((Shown(last, "last_day"),), block.sources))
