"""The chart that an answer's roles call for: time gives a line, a category bars."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from rosesql.charts.result import MOST_BARS, MOST_SERIES, Result
from rosesql.errors import InputError
from rosesql.state import query as q
from rosesql.state.tree import aggregates, sources_used

_MOST_FIGURES = 6


class Chart(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Columns are given by their position. It is stored with a turn."""

    kind: Literal["line", "bar", "figure", "grid", "waterfall", "table"]
    x: int | None = None
    y: tuple[int, ...] = ()
    series: int | None = None


def chart_for(result: Result) -> Chart:
    block, shown, rows = result.block, result.shown, result.rows
    figures = [at for at in result.numeric if result.is_measured(at)]
    names = [at for at, e in enumerate(shown) if at not in figures and not aggregates(e)]
    if figures and len(rows) == 1 and not names:
        return Chart("figure", None, tuple(figures[:_MOST_FIGURES]))
    if not figures or not names or len(rows) == 1 or (not block.groups and len(shown) > 3):
        return Chart("table")
    tenures = result.of(q.Tenure)
    axes = _axes([at for at in names if at not in tenures] or names, result)
    axes += [at for at in tenures if at not in axes and result.count(at) > 1]
    x, *others = sorted(axes, key=lambda at: (at not in tenures, not result.is_time(at)))
    series = others[0] if others else None
    if others[1:] or result.of(q.Pivot) or (others and result.count(x, *others) < len(rows)):
        return Chart("table")
    y = _headline(figures, result)[: 1 if others else None]
    if x in tenures and others:
        return Chart("grid", x, y, series)
    if y[0] in result.of(q.Movement) and not others:
        return Chart("waterfall", x, y)
    if result.is_time(x) and block.groups and not result.is_ranking:
        is_crowded = bool(others) and result.count(*others) > MOST_SERIES
        is_spotty = result.is_sparse(x) and result.adds_up(y[0], across=x)
        as_bars = (is_spotty or isinstance(shown[y[0]], q.Change)) and not others
        as_bars |= is_crowded and result.adds_up(y[0], across=others[0])
        return Chart("bar" if as_bars else "line", x, y, series)
    # The largest of a cut result need not be the largest of all.
    knows_largest = block.groups and (result.is_ranking or not result.truncated)
    fits = knows_largest or result.count(x) <= MOST_BARS
    return Chart("bar", x, y, series) if fits else Chart("table")


def first_guess(result: Result) -> Chart | None:
    """For a user who asks to see a chart where the roles call for a table."""
    if not (y := tuple(result.numeric[-1:])):
        return None
    x = next((at for at in range(len(result.columns)) if at not in y), None)
    if len(result.rows) == 1:
        return Chart("figure", x, y)
    return None if x is None else Chart("bar", x, y)


def carried_over(chosen: Chart, before: Result, after: Result) -> Chart | None:
    """What the user changed in the last answer's chart, as far as it fits a follow-up."""
    usual, chart = chart_for(before), chart_for(after)
    is_special = chart.kind in ("grid", "waterfall") and chart.kind != usual.kind
    if is_special or (usual.x is None) != (chart.x is None) or (chart.y and not usual.y):
        return None

    def moved(at: int | None) -> int | None:
        if at is not None and before.shown[at] in after.shown:
            return after.shown.index(before.shown[at])
        return {usual.x: chart.x, usual.series: chart.series}.get(at) if at is not None else None

    chart = replace(chart, kind=chosen.kind)
    is_regrouped = (usual.series is None) != (chart.series is None)
    if (chosen.x, chosen.series) != (usual.x, usual.series) and not is_regrouped:
        chart = replace(chart, x=moved(chosen.x), series=moved(chosen.series))
    y = tuple(at for at in map(moved, chosen.y) if at is not None)
    if y and chosen.y != usual.y and all(after.shown[at] in before.shown for at in chart.y):
        chart = replace(chart, y=y)
    return None if fault_in(chart, after) else chart


def read_chart(data: Mapping[str, Any], result: Result) -> Chart:
    try:
        chart = msgspec.convert(data, Chart)
    except msgspec.ValidationError as error:
        raise InputError(f"This is not a chart ({error}). Give kind, x, y and series.") from error
    if fault := fault_in(chart, result):
        raise InputError(fault)
    return chart


def fault_in(chart: Chart, result: Result) -> str | None:
    if not (columns := result.columns):
        return "This turn has no result to chart. Choose one that is an answer."
    used = [at for at in (chart.x, chart.series, *chart.y) if at is not None]
    if len(chart.y) > len(columns) or not all(0 <= at < len(columns) for at in used):
        return f"Name each column by its position, from 0 to {len(columns) - 1}."
    if chart.kind != "table" and not (chart.y and result.rows):
        return "Choose a column of numbers to draw."
    if chart.kind in ("table", "figure"):
        return None
    if chart.x is None:
        return "Choose a column for the labels."
    if wrong := [at for at in chart.y if at not in result.numeric]:
        return f"{columns[wrong[0]]} does not hold numbers. Draw another column."
    if chart.kind == "waterfall" and (chart.y[1:] or chart.series is not None):
        return "A waterfall adds up one column. Choose one column of values, and no series."
    return None


def _headline(figures: Sequence[int], result: Result) -> tuple[int, ...]:
    """What was asked for, not what it is made from. Only figures in one unit share an axis."""
    of, shown = result.of, result.shown
    if changes := [at for at in figures if getattr(shown[at], "part", None) == "change"]:
        return (changes[0],)
    compared = [each.figure for each in shown if isinstance(each, q.Subtotal)]
    if of(q.Difference) or (compared[1:] and len(set(compared)) == 1 and not of(q.Rate)):
        return of(q.Subtotal) or of(q.Difference)[:1]
    for at, each in enumerate(shown):
        if isinstance(each, q.Moving) and each.function == "avg" and each.figure in shown:
            return at, shown.index(each.figure)
    derived = of(q.Running, q.Moving, q.Rate, q.Share, q.Retained, q.Churn) or of(q.Change)[-1:]
    ranked = [at for by in result.block.order[:1] for at in figures if shown[at] == by.expression]
    return (*derived, *ranked, *figures)[:1]


def _axes(names: list[int], result: Result) -> list[int]:
    """One column for each thing that the rows are of. A name serves better than a key."""
    groups, shown = result.block.groups, result.shown
    things: dict[object, list[int]] = {}
    for at in [at for at in names if not result.is_key(at)] or names:
        thing = result.full_name(at) if shown[at] in groups else sources_used(shown[at])
        things.setdefault(tuple(thing), []).append(at)
    best = [max(reversed(each), key=result.count) for each in things.values()]
    best.sort(key=result.count, reverse=True)
    if groups[1:] and any(map(result.is_time, best)):
        return best
    return best[:1] if result.count(best[0]) == len(result.rows) or not groups[1:] else best
