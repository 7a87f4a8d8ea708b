"""The rows behind one figure of an answer, with their count and their total."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.cells import as_json, as_literal, as_text, without_noise
from rosesql.editing.detail.periods import Series, as_compared, over_its_periods
from rosesql.editing.detail.rows import Detail, detail_of
from rosesql.editing.pointing.cells import Seen
from rosesql.errors import InputError
from rosesql.state import query as q
from rosesql.state.as_table import PREVIOUS, as_table
from rosesql.state.describe import listing
from rosesql.state.operations.active import with_calendar
from rosesql.state.operations.cohorts import with_lost_keys
from rosesql.state.operations.funnels import with_funnel
from rosesql.state.operations.history import with_newness_by_period
from rosesql.state.operations.labels import FUNCTION_NAMES
from rosesql.state.operations.layers import reaching_back
from rosesql.state.operations.movements import with_movements
from rosesql.state.operations.scalars import equals, with_pivoted_cells
from rosesql.state.tree import aggregates, find

_MOST_GROUPS = 200
_MOST_NEW_ROWS = 10_000


@dataclass(frozen=True)
class Behind:
    detail: Detail
    whose: str
    figure: Any
    """As it is now. None where the rows are those of several groups."""
    change: str
    """A sentence, if the answer is no longer what was seen."""


def rows_behind(probe: Probe, row: int | None, column: int | str | None) -> Behind:
    """The probe's result is what the user saw, which may have been long ago."""
    block, seen = probe.block, probe.result
    figures = [at for at, item in enumerate(block.shown) if find(q.Aggregate, item)]
    if isinstance(column, str) and column in seen.columns:
        column = seen.columns.index(column)
    if column is not None and column not in range(len(seen.columns)):
        raise InputError(f"The answer has no such column. Choose from: {', '.join(seen.columns)}.")
    at = next((at for at in figures if at == column), next(iter(figures), None))
    unshown = find(q.Aggregate, (*block.order, *block.group_filters))
    if at is None and not unshown:
        raise InputError("The last answer lists rows already. Ask for a figure first.")
    width, picked = len(seen.columns), Seen(seen.rows, row or 0)
    keyed = replace(block, shown=(*block.shown, *map(q.Shown, block.groups)))
    now = probe.rows(keyed, len(seen.rows) + _MOST_NEW_ROWS)
    own = now[picked.among(now, block)] if row is not None or not block.groups else None
    plain = with_pivoted_cells(with_newness_by_period(with_movements(block)))
    plain = with_funnel(with_calendar(with_lost_keys(plain)) if find(q.Churn, plain) else plain)
    figure = unshown[0] if at is None else plain.shown[at].expression
    if block.total and block.groups and (not own or own is now[-1]):
        groups = []
    else:
        groups = [own] if own else now if block.limit is not None or block.group_filters else []
    keys = [dict(zip(plain.groups, _values(each[width:]), strict=True)) for each in groups]
    cell = own[at] if own and at is not None and width == len(block.shown) else None
    is_across = not keys or any(isinstance(node, Series) for node in find(q.Node, figure))
    if own and is_across and any(each.distinct for each in find(q.Aggregate, figure)):
        # A value that is in several groups counts once, so it is listed without its group.
        plain = replace(plain, shown=tuple(item for item in plain.shown if aggregates(item)))
    detail = _detail(figure, plain, keys, cell is not None and bool(keys), probe)
    whose = "the last answer" if row is None else _name(seen.rows[row], figures) or f"row {row + 1}"
    whose = f"{whose}, column {seen.columns[at]}" if figures[1:] and at is not None else whose
    change = ""
    if own and at is not None and _said(as_json(own[at])) != _said(as_json(picked.cells[at])):
        change = f"The data has changed since the answer, which had {_said(picked.cells[at])}."
    elif not own and not seen.truncated and _texts(now, width) != _texts(seen.rows, width):
        change = "The data has changed since the answer."
    return Behind(detail, whose, cell, change)


def summed_up(behind: Behind, headings: Sequence[str], probe: Probe) -> str:
    """Worked out by the database from all the rows, and never copied from the answer."""
    table, names = as_table(behind.detail.query, probe.knowledge.catalog)
    totals = {
        at: q.Aggregate(own.function, q.Field(PREVIOUS, names[at]), percent=own.percent)
        for at, own in behind.detail.totals.items()
    }
    shown = tuple(map(q.Shown, (q.Aggregate("count"), *totals.values())))
    [[count, *cells]] = probe.rows(q.Block(shown, (q.Source(PREVIOUS, query=table),)))
    facts = [
        f"{headings[at]} adds up to {_said(cell)}"
        if total.function == "sum"
        else f"the {FUNCTION_NAMES[total.function]} {headings[at]} is {_said(cell)}"
        for (at, total), cell in zip(totals.items(), cells, strict=True)
        if cell is not None
    ]
    said = (
        f"There {'is' if count == 1 else 'are'} {count:,}{', and ' * bool(facts)}{listing(facts)}."
    )
    is_shown = behind.figure is None or _said(behind.figure) in map(_said, (count, *cells))
    return said if is_shown else f"{said} The figure itself is {_said(behind.figure)}."


def _detail(
    figure: q.Expression,
    block: q.Block,
    groups: list[dict[q.Expression, q.Value]],
    is_one_figure: bool,
    probe: Probe,
) -> Detail:
    series = [n for n in find(q.Node, figure) if isinstance(n, Series)]
    if series and is_one_figure:
        window, own = series[0], groups[0].pop(series[0].over)
        if not isinstance(window, q.Running):
            block = replace(block, filters=reaching_back(block, [window])[0])
        others = replace(block, filters=(*block.filters, *_any_of(groups)))
        figure = over_its_periods(window, own, others, probe)
    elif series:
        figure = series[0].figure
    return detail_of(as_compared(figure, block, probe), block, _any_of(groups), probe)


def _any_of(groups: list[dict[q.Expression, q.Value]]) -> tuple[q.Expression, ...]:
    each = [tuple(equals(*pair) for pair in group.items()) for group in groups]
    if not each[1:]:
        return each[0] if each else ()
    if len(each) > _MOST_GROUPS:
        raise InputError("That is too many groups. Ask for the rows behind one of them.")
    return (q.AnyOf(tuple(map(q.AllOf, each))),)


def _name(cells: Sequence[Any], figures: Sequence[int]) -> str:
    return ", ".join(
        as_text(c) for at, c in enumerate(cells) if at not in figures and c is not None
    )


def _values(cells: Sequence[Any]) -> list[q.Value]:
    return [q.Value(as_literal(cell)) for cell in cells]


def _texts(rows: Sequence[Sequence[Any]], width: int) -> list[list[str]]:
    return sorted([_said(as_json(cell)) for cell in row[:width]] for row in rows)


def _said(cell: Any) -> str:
    if isinstance(cell, float | Decimal):
        number = without_noise(float(cell))
        return f"{number:.4g}" if abs(number) < 1 else f"{round(number, 4):,.15g}"
    return f"{cell:,}" if isinstance(cell, int) else "none" if cell is None else as_text(cell)
