"""Periods that the data covers only in part, and periods with no rows."""

from collections.abc import Iterator
from datetime import date, timedelta

from rosesql.answering.audit.probe import Probe
from rosesql.state.describe import listing
from rosesql.state.periods import (
    QUIET_SHARE,
    Span,
    as_day,
    as_span,
    bound,
    period_name,
    periods_between,
    shift,
    span_of,
    start_of,
)
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Bucket,
    Churn,
    Comparison,
    Expression,
    Field,
    History,
    Retained,
    Shown,
    Source,
)
from rosesql.state.tree import find

_DAY = timedelta(days=1)
_EDGES = ("starts", "ends")
_MOST_NAMED = 4
# Each is one more level of UNION, and the query must stay shallow enough to be lifted again.
_MOST_FILLED = 50


def empty_periods(probe: Probe) -> tuple[str, ...]:
    """Those missing from a whole series, between its bounds and within the data."""
    block, series = probe.block, None if find(Churn, probe.block) else _series(probe)
    if not series or block.limit is not None or block.group_filters or probe.result.truncated:
        return ()
    dated = [c for c in block.filters if series.time in find(Field, c) and not find(History, c)]
    is_one_stretch = all(isinstance(c, Comparison) and c.operator in (">=", "<") for c in dated)
    if not is_one_stretch or not probe.result.rows or not (extent := _extent(probe, series.time)):
        return ()
    first, after = bound(dated, series.time, ">="), bound(dated, series.time, "<")
    first, last = (
        max(extent[0], first or extent[0]),
        min(extent[1], after - _DAY if after else extent[1]),
    )
    shown = _shown_periods(probe, series)
    missing = (p for p in periods_between(first, last, series.grain) if p not in shown)
    # With no bounds given, the series starts and ends where its own rows do.
    return tuple(
        p for p in missing if (dated or min(shown, default="") < p < max(shown, default=""))
    )


def can_fill(block: Block, missing: tuple[str, ...]) -> bool:
    return len(block.groups) == 1 and 0 < len(missing) <= _MOST_FILLED


def skipped_periods(probe: Probe) -> Iterator[str]:
    block, series = probe.block, None if find(Retained, probe.block) else _series(probe)
    if block.empty_periods:
        yield f"There are no rows in {_named(block.empty_periods)}."
    elif series and not block.limit and not block.group_filters and not probe.result.truncated:
        at = [item.expression for item in block.shown].index(series)
        lines = len({repr(row[:at] + row[at + 1 : len(block.groups)]) for row in probe.result.rows})
        if block.groups[1:] and len(probe.result.rows) < lines * len(_shown_periods(probe, series)):
            yield f"A {series.grain} in which a group has no rows is not listed for it."
        elif missing := empty_periods(probe):
            yield f"Periods with no rows are not listed: {_named(missing)}."


def partial_periods(probe: Probe) -> Iterator[str]:
    block, series = probe.block, _series(probe)
    if any(figure.at_last for figure in find(Aggregate, block)):
        return  # A balance is whole, however little of its period has snapshots.
    if series and (extent := _extent(probe, series.time)):
        shown, cuts = _shown_periods(probe, series), dict[str, list[str]]()
        first, after = (bound(block.filters, series.time, sign) for sign in (">=", "<"))
        for day, is_asked, is_end in (
            (max(extent[0], first or extent[0]), first and first >= extent[0], False),
            (
                min(extent[1], after - _DAY if after else extent[1]),
                after and after <= extent[1],
                True,
            ),
        ):
            start = start_of(day, series.grain)
            period = Span(series.time, start, shift(start, series.grain, 1))
            if period_name(day, series.grain) in shown and _falls_short(
                period, day, is_end, bool(is_asked)
            ):
                name = period_name(day, series.grain)
                cuts.setdefault(name, []).append(f"{_EDGES[is_end]} on {day}")
        yield from (f"{name} is partial: it {listing(said)}." for name, said in cuts.items())
    elif probe.is_summary:
        for span in _spans(block):
            for day, is_end in zip(_extent(probe, span.time) or (), (False, True), strict=False):
                if span.first <= day < span.after and _falls_short(span, day, is_end, False):
                    yield f"The period is partial: the data {_EDGES[is_end]} on {day}."


def days_covered(probe: Probe, period: Span) -> int | None:
    """How far the data reaches into a period in which it ends early."""
    extent = _extent(probe, period.time)
    is_cut = extent and extent[1] >= period.first and _falls_short(period, extent[1], True, False)
    return (extent[1] - period.first).days + 1 if extent and is_cut else None


def _falls_short(period: Span, day: date, is_end: bool, is_exact: bool) -> bool:
    missing = period.after - _DAY - day if is_end else day - period.first
    return missing > (period.after - period.first) * (0 if is_exact else QUIET_SHARE)


def _series(probe: Probe) -> Bucket | None:
    shown = [item.expression for item in probe.block.shown]
    buckets = [key for key in probe.block.groups if isinstance(key, Bucket) and key in shown]
    return buckets[0] if len(buckets) == 1 and buckets[0].grain != "weekday" else None


def _shown_periods(probe: Probe, series: Bucket) -> set[str]:
    at = [item.expression for item in probe.block.shown].index(series)
    return {row[at] for row in probe.result.rows if row[at]}


def _spans(block: Block) -> list[Span]:
    own = [span_of(block.filters, c.left) for c in block.filters if isinstance(c, Comparison)]
    return list(dict.fromkeys(filter(None, (*own, *map(as_span, find(AllOf, block.filters))))))


def _extent(probe: Probe, time: Expression) -> tuple[date, date] | None:
    """The first and the last day in the whole table."""
    if not (column := probe.column(time)):
        return None
    ends = (Shown(Aggregate("min", time)), Shown(Aggregate("max", time)))
    rows = Source(find(Field, time)[0].source, column.table)
    first, last = map(as_day, probe.rows(Block(ends, (rows,)))[0])
    return (first, last) if first and last else None


def _named(periods: tuple[str, ...]) -> str:
    more = len(periods) - _MOST_NAMED
    return listing([*periods[:_MOST_NAMED], *[f"{more:,} more"] * (more > 0)], "or")
