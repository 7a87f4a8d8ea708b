"""The chart that an answer's roles call for: time gives a line, a category bars."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from rosesql.catalog.schema import Catalog, Part
from rosesql.editing.pointing.blocks import expressions_shown
from rosesql.errors import InputError
from rosesql.saved.records import Chart
from rosesql.state.columns import column_of
from rosesql.state.query import (
    Block,
    Bucket,
    Change,
    Difference,
    Expression,
    Field,
    Formula,
    Query,
    Rate,
    Running,
    Share,
    Subtotal,
)
from rosesql.state.tree import aggregates, find, sources_used

Rows = Sequence[Sequence[Any]]
_TABLE = Chart("table")
_MOST_BARS = 40
_MOST_SERIES = 10


def chart_for(query: Query, width: int, rows: Rows, catalog: Catalog) -> Chart | None:
    if not rows:
        return None
    shown = expressions_shown(query, catalog) if isinstance(query, Block) else []
    if not isinstance(query, Block) or len(shown) != width:
        return _TABLE
    figures = [at for at, e in enumerate(shown) if _is_measured(e, query, catalog)]
    figures = [at for at in figures if _holds_numbers(rows, at)]
    names = [at for at, e in enumerate(shown) if at not in figures and not aggregates(e)]
    if not figures:
        return _TABLE
    y = _headline(figures, shown)
    if len(rows) == 1 and not names:
        return Chart("figure", None, y)
    if not names or len(rows) == 1 or (not query.groups and len(shown) > 3):
        return _TABLE
    axes = _axes(names, shown, query, catalog, rows)
    times = [at for at in axes if _is_time(shown[at], query, catalog)]
    x, *others = [*times[:1], *(at for at in axes if at not in times[:1])]
    series = others[0] if others else None
    if others[1:] or (series is not None and _count(rows, series) > _MOST_SERIES):
        return _TABLE
    y = y if series is None else y[:1]
    is_ranking = bool(query.order) and aggregates(query.order[0])
    if times and query.groups and not is_ranking:
        return Chart("line", x, y, series)
    return Chart("bar", x, y, series) if _count(rows, x) <= _MOST_BARS else _TABLE


def read_chart(data: Any, reply: Mapping[str, Any]) -> Chart:
    try:
        chart = msgspec.convert(data, Chart)
    except msgspec.ValidationError as error:
        raise InputError(
            "This is not a chart. Give its kind (line, bar, figure or table), x, y and series."
        ) from error
    if not (columns := reply["columns"]):
        raise InputError("This turn has no result to chart. Choose one that is an answer.")
    used = [at for at in (chart.x, chart.series, *chart.y) if at is not None]
    if len(chart.y) > len(columns) or not all(0 <= at < len(columns) for at in used):
        raise InputError(f"Name each column by its position, from 0 to {len(columns) - 1}.")
    if chart.kind != "table" and not chart.y:
        raise InputError("Choose a column of numbers to draw.")
    if chart.kind in ("line", "bar"):
        if chart.x is None:
            raise InputError("Choose a column for the horizontal axis.")
        if wrong := [at for at in chart.y if not _holds_numbers(reply["rows"], at)]:
            raise InputError(f"{columns[wrong[0]]} does not hold numbers. Draw another column.")
    return chart


def _is_measured(shown: Expression, block: Block, catalog: Catalog) -> bool:
    if aggregates(shown):
        return True
    columns = [column_of(field, block, catalog) for field in find(Field, shown)]
    return not block.groups and bool(columns) and all(c and c.part is Part.MEASURE for c in columns)


def _headline(figures: list[int], shown: Sequence[Expression]) -> tuple[int, ...]:
    """Only figures in one unit can share an axis."""

    def of(*kinds: type) -> tuple[int, ...]:
        return tuple(at for at in figures if isinstance(shown[at], kinds))

    if of(Difference):
        return of(Subtotal) or of(Difference)[:1]
    plain = tuple(at for at in figures if at not in of(Change, Share))
    return (of(Running, Rate) or plain or tuple(figures))[:1]


def _axes(
    names: list[int], shown: Sequence[Expression], block: Block, catalog: Catalog, rows: Rows
) -> list[int]:
    """One column for each thing that the rows are of. A name serves better than a key."""

    def is_key(at: int) -> bool:
        column = column_of(shown[at], block, catalog)
        return bool(column and column.part is Part.KEY)

    names = [at for at in names if not is_key(at)] or names
    things: dict[object, list[int]] = {}
    for at in names:
        is_own = shown[at] in block.groups
        things.setdefault(at if is_own else tuple(sources_used(shown[at])), []).append(at)
    best = [max(reversed(each), key=lambda at: _count(rows, at)) for each in things.values()]
    best.sort(key=lambda at: -_count(rows, at))
    if block.groups[1:] and any(_is_time(shown[at], block, catalog) for at in best):
        return best
    return best[:1] if _count(rows, best[0]) == len(rows) or not block.groups[1:] else best


def _is_time(shown: Expression, block: Block, catalog: Catalog) -> bool:
    if isinstance(shown, Bucket):
        return shown.grain != "weekday"
    parts = find(Field, shown) if isinstance(shown, Formula) else [shown]
    columns = (column_of(part, block, catalog) for part in parts)
    return any(column and column.part is Part.TIME for column in columns)


def _holds_numbers(rows: Rows, at: int) -> bool:
    cells = [row[at] for row in rows if row[at] is not None]
    try:
        # A decimal with many digits travels as text.
        return bool([float(cell) for cell in cells])
    except (TypeError, ValueError, OverflowError):
        return False


def _count(rows: Rows, at: int) -> int:
    return len({repr(row[at]) for row in rows})
