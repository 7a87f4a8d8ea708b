"""Arranges rows for a chart: which are drawn, in what order, and where along the axis."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeVar

from rosesql.cells import as_text
from rosesql.charts.choice import Chart
from rosesql.charts.result import MOST_BARS, MOST_SERIES, Result, number_in, position_of
from rosesql.state.query import Bucket, Tenure

Slot = tuple[str, int]
"""A label, and how often it came before: rows are not added for having the same name."""
Key = TypeVar("Key")
_MOST_GRID_LINES, _MOST_PARTS = 24, 12
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Point:
    row: int | None
    """None for a sum of several rows."""
    column: int
    slot: Slot
    series: str
    value: Decimal | None


class Plot:
    def __init__(self, result: Result, chart: Chart) -> None:
        self.result, self.chart, self.notes = result, chart, list[str]()
        self.points, x, series = _points(result, chart), chart.x or 0, chart.series
        self.adds_up = series is not None and not chart.y[1:] and result.adds_up(chart.y[0], series)
        self.is_upright = chart.kind == "bar" and result.is_time(x) and not result.is_ranking
        self.series = self._series()
        has_order = result.has_own_order(x)
        slots = self._drawn(list(dict.fromkeys(point.slot for point in self.points)), has_order)
        self.positions = {slot: float(at) for at, slot in enumerate(slots)}
        is_to_scale = has_order and (chart.kind == "line" or self.is_upright)
        self.step = self._keep_distances(result.shown[x]) if is_to_scale else 1.0

    def _series(self) -> list[str]:
        names = list(dict.fromkeys(point.series for point in self.points))
        if self.chart.kind == "grid":
            return self._first(sorted(names), _MOST_GRID_LINES, "first", "rows")
        if (column := self.chart.series) is not None:
            sizes = _sums(self.points, lambda point: point.series)
            names.sort(key=lambda name: -abs(sizes[name]))
        block, rest = self.result.block, set(names[MOST_SERIES - 1 :])
        if len(rest) < 2 or not self.adds_up or block.limit or block.group_filters:
            names = self._first(names, MOST_SERIES, "largest", "series")
            has_order = column is not None and self.result.has_own_order(column)
            return sorted(names, key=lambda name: _in_order((name, 0))) if has_order else names
        other, small = f"Other ({len(rest)})", (p for p in self.points if p.series in rest)
        sums = _sums(small, lambda point: point.slot).items()
        self.points += [Point(None, self.chart.y[0], slot, other, value) for slot, value in sums]
        return [*names[: MOST_SERIES - 1], other]

    def _drawn(self, slots: list[Slot], has_order: bool) -> list[Slot]:
        """The largest, sorted by size unless the query or the labels give an order."""
        kind, result = self.chart.kind, self.result
        in_order = sorted(slots, key=_in_order) if has_order else slots
        if kind == "line" or self.is_upright:
            return in_order
        if kind == "grid":
            if self.chart.x in result.of(Tenure):
                # A period in which nobody came back may have no row, and must not close up.
                last = max(int(position_of(label) or 0) for label, _ in slots)
                in_order = [(str(n), 0) for n in range(last + 1)]
            return self._first(in_order, _MOST_GRID_LINES, "first", "columns")
        if kind == "figure":
            return self._first(slots, 1, "first", "rows")
        sizes = _sums(self.points, lambda point: point.slot)
        is_ranked = result.is_ranking and kind == "bar"
        kept = slots if is_ranked else sorted(slots, key=lambda slot: -abs(sizes[slot]))
        most = MOST_BARS // (1 if self.adds_up else len(self.series))
        which = "first" if is_ranked else "largest"
        kept = self._first(kept, most, which, "groups") if kind == "bar" else kept[:_MOST_PARTS]
        if result.block.order or has_order:
            kept.sort(key=(slots if result.block.order else in_order).index)
        else:
            kept.sort(key=lambda slot: -sizes[slot])
        if kind == "waterfall":
            rest = [value for slot, value in sizes.items() if slot not in kept]
            kept += [self._sum(f"Other ({len(rest)})", rest)] if rest else []
            kept += [self._sum("Sum of the parts", sizes.values())]
        return kept

    def _sum(self, label: str, parts: Iterable[Decimal]) -> Slot:
        total = replace(self.points[0], row=None, slot=(label, -1), value=Decimal(sum(parts)))
        self.points.append(total)
        return total.slot

    def _first(self, items: list[Key], most: int, which: str, noun: str) -> list[Key]:
        if len(items) > most:
            self.notes.append(f"The chart shows the {which} {most} of {len(items):,} {noun}.")
        return items[:most]

    def _keep_distances(self, axis: object) -> float:
        """Places times and numbers by their value, and gives the distance between neighbours."""
        known = {slot: at for slot in self.positions if (at := position_of(slot[0])) is not None}
        if not known or len(set(known.values())) < len(self.positions.keys() - {("NULL", 0)}):
            return 1.0
        step = min((b - a for a, b in pairwise(known.values())), default=1.0)
        if isinstance(axis, Bucket):
            step = 7.0 if axis.grain == "week" else 1.0
        undated = max(known.values()) + 2 * step
        self.positions = {slot: known.get(slot, undated) for slot in self.positions}
        return step


def label_of(cell: Any) -> str:
    return "NULL" if cell is None else _UNPRINTABLE.sub(" ", as_text(cell)) or "(empty)"


def _points(result: Result, chart: Chart) -> list[Point]:
    points, seen = [], Counter[tuple[str, str]]()
    measures = {column: label_of(result.name(column)) for column in chart.y}
    x, series = ([] if at is None else result.full_name(at) for at in (chart.x, chart.series))
    for row, cells in enumerate(result.rows):
        label, group = (" ".join(label_of(cells[at]) for at in each) for each in (x, series))
        for column, measure in measures.items():
            name = ", ".join(filter(None, [group, measure if chart.y[1:] or not group else ""]))
            value = number_in(cells[column])
            points.append(Point(row, column, (label, seen[label, name]), name, value))
            seen[label, name] += 1
    return points


def _sums(points: Iterable[Point], key: Callable[[Point], Key]) -> dict[Key, Decimal]:
    sums = defaultdict[Key, Decimal](Decimal)
    for point in points:
        sums[key(point)] += point.value or 0
    return sums


def _in_order(slot: Slot) -> tuple[float, Slot]:
    at = position_of(slot[0])
    return float("inf") if at is None else at, slot
