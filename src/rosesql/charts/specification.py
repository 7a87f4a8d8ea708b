"""The Vega-Lite specification of a chart, complete with its title and at the size of a slide.

The marks are in `templates/`. Text from the data is only ever data there, never an expression.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from importlib.resources import files
from textwrap import wrap
from typing import Any

import msgspec
from rich.cells import cell_len

from rosesql.catalog.parts import assign_parts
from rosesql.catalog.schema import Catalog
from rosesql.charts.choice import Chart, chart_for
from rosesql.charts.points import Plot, label_of
from rosesql.charts.result import Result
from rosesql.errors import StateError
from rosesql.reply import Reply, with_chart
from rosesql.state import query as q
from rosesql.state.describe import describe, listing
from rosesql.state.lift import lift
from rosesql.state.roles import state_of_sql, to_json

_OF_A_FIGURE = q.Share | q.Change | q.Running | q.Moving
_DERIVED = _OF_A_FIGURE | q.Movement | q.Retained | q.Rate | q.Churn


def specification(result: Result, chart: Chart) -> dict[str, Any]:
    plot = Plot(result, chart)
    if result.truncated:
        plot.notes.append(f"Only the first {len(result.rows):,} rows of a longer result.")
    others = [at for at in result.numeric if result.is_measured(at) and at not in chart.y]
    if others and not isinstance(result.shown[chart.y[0]], _DERIVED):
        plot.notes.append(f"The chart leaves out {listing(map(result.name, others))}.")
    units = {result.unit(column) for column in chart.y}
    values = {
        "labels": {f"{at:.15g}": label for (label, _), at in plot.positions.items()},
        "names": plot.series,
        "fullWidth": 900,
        "longestName": max(map(cell_len, plot.series)),
        "longestLabel": max(cell_len(label) for label, _ in plot.positions),
        "leastTick": int(all(p.value == p.value.to_integral() for p in plot.points if p.value)),
        "positions": list(plot.positions.values()),
        "spacing": plot.step,
        "lanes": 1 if plot.adds_up else len(plot.series),
        "unit": units.pop() if len(units) == 1 else "",
    }
    common, marks = _template("common"), _template("columns" if plot.is_upright else chart.kind)
    if chart.kind == "grid":
        marks["encoding"]["x"]["axis"]["title"] = label_of(result.name(chart.x or 0))
    subtitle = _lines(" ".join([result.message, *plot.notes]), 125)
    own = {
        "title": {"text": _lines(_title(result, chart), 68), "subtitle": subtitle},
        "params": [{"name": n, "value": value} for n, value in values.items()] + common["params"],
        "data": {"values": list(_data(plot))},
        "usermeta": {"chart": json.loads(msgspec.json.encode(chart)), "notes": plot.notes},
    }
    return common | marks | own


def charted(reply: Reply, catalog: Catalog) -> Reply:
    """With a way to the chart that its roles call for. Those of plain SQL are found only then."""

    def draw(reply: Reply) -> dict[str, Any] | None:
        data, known = reply.to_dict(), catalog if reply.state else assign_parts(catalog)
        if reply.sql and not reply.state:
            with suppress(StateError):
                data["state"] = to_json(state_of_sql(query := lift(reply.sql, known)))
                data["message"] = f"{describe(query)} {reply.message}"
        chart = chart_for(result := Result(data, known))
        return None if chart.kind == "table" else specification(result, chart)

    return with_chart(reply, draw)


def _template(name: str) -> dict[str, Any]:
    return dict(json.loads((files(__package__) / "templates" / f"{name}.json").read_bytes()))


def _title(result: Result, chart: Chart) -> str:
    first, measures = result.shown[chart.y[0]], [result.name(at) for at in chart.y]
    if isinstance(first, q.Movement) and first.part == "change":
        measures = [f"change in {result.say(first.figure)}"]
    elif isinstance(first, q.Subtotal) and chart.y[1:]:
        measures = [result.say(first.figure)]
    elif isinstance(first, _OF_A_FIGURE) and not chart.y[1:]:
        measures = [f"{result.say(first.figure)}: {measures[0]}"]
    axes = [n for at in {chart.x, chart.series} if at is not None for n in result.full_name(at)]
    groups = listing(map(result.name, sorted(axes)))
    title = listing(measures) + (f" by {groups}" if groups else "")
    return title[:1].upper() + title[1:]


def _lines(text: str, width: int) -> list[str]:
    """Vega wraps nothing. The letters of some scripts are twice as wide."""
    return wrap(text and label_of(text), width * (len(text) + 1) // (cell_len(text) + 1))


def _data(plot: Plot) -> Iterator[dict[str, Any]]:
    result, series = plot.result, {name: at for at, name in enumerate(plot.series)}
    points = [p for p in plot.points if p.series in series and p.slot in plot.positions]
    points.sort(key=lambda point: (plot.positions[point.slot], series[point.series]))
    is_regular = all(at % 1 == 0 for at in plot.positions.values())
    codes = set(filter(result.is_code, plot.chart.y))
    last: dict[str, tuple[float, int]] = {}
    for point in points:
        at, value, unit = plot.positions[point.slot], point.value, result.unit(point.column)
        before, run = last.get(point.series, (at, 0))
        # A line breaks at a NULL and at a period with no row. Neither need mean zero.
        run += value is None or (is_regular and at - before > 1.5 * plot.step)
        last[point.series] = at, run
        is_named = plot.chart.x is None or plot.chart.series is not None or plot.series[1:]
        name = ", ".join(filter(None, [point.slot[0], point.series if is_named else ""]))
        if value is None or (point.row is not None and point.column in codes):
            exact = text = label_of(result.rows[point.row or 0][point.column])
        else:
            exact, text = f"{value:,f}{unit}", _rounded(value, 1 if unit else 2) + unit
        yield {
            "row": point.row,
            "column": point.column,
            "at": at,
            "series": series[point.series],
            "run": run,
            "value": None if value is None else float(value),
            "name": name,
            "text": text,
            "description": f"{name}: {exact}",
        }


def _rounded(value: Decimal, places: int) -> str:
    if value == value.to_integral_value():
        return f"{value:,.0f}"
    return f"{value:,.{places}f}" if abs(value) >= 0.1 else f"{value:.2g}"
