"""Lays out a result for the width of the terminal."""

from decimal import Decimal
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rosesql.cells import as_text
from rosesql.cli.streams import printable

_LONGEST_CELL = 300
_MOST_DECIMALS = 6
_NARROWEST_WRAPPED = 16
_GAP = 3


def table(columns: list[str], rows: list[list[Any]], console: Console) -> Table:
    """A table or, where even wrapped columns would not fit, one record under the other."""
    names = [Text(printable(name, console.encoding)) for name in columns]
    values = [[row[index] for row in rows] for index in range(len(columns))]
    cells = [_cells(column, console.encoding) for column in values]
    widths = [
        max(text.cell_len for text in (name, *column))
        for name, column in zip(names, cells, strict=True)
    ]
    if sum(min(width, _NARROWEST_WRAPPED) + _GAP for width in widths) - _GAP > console.width:
        return _records(names, cells)
    rule = box.SIMPLE_HEAD if console.encoding.startswith("utf") else box.MARKDOWN
    grid = Table(box=rule, show_edge=False, pad_edge=False, border_style="dim")
    for name, column, width in zip(names, values, widths, strict=True):
        is_numeric = any(isinstance(value, int | float | Decimal) for value in column)
        grid.add_column(
            name,
            justify="right" if is_numeric else "left",
            no_wrap=width <= _NARROWEST_WRAPPED,
            overflow="fold",
        )
    for row in zip(*cells, strict=True):
        grid.add_row(*row)
    return grid


def _records(names: list[Text], cells: list[list[Text]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", overflow="fold")
    grid.add_column(overflow="fold")
    for number, row in enumerate(zip(*cells, strict=True)):
        if number:
            grid.add_row()
        for name, cell in zip(names, row, strict=True):
            grid.add_row(name, cell)
    return grid


def _cells(values: list[Any], encoding: str) -> list[Text]:
    # The same number of decimals all the way down, so that the points line up.
    decimals = max((_decimals(value) for value in values if _is_everyday(value)), default=0)
    return [_cell(value, decimals, encoding) for value in values]


def _cell(value: Any, decimals: int, encoding: str) -> Text:
    if value is None:
        return Text("NULL", "dim")
    if isinstance(value, bytes):
        return Text(f"({len(value):,} bytes)", "dim")
    text = f"{value:.{decimals}f}" if _is_everyday(value) else _text(value)
    cell = Text(printable(text[:_LONGEST_CELL], encoding))
    if len(text) > _LONGEST_CELL:
        cell.append(f"... ({len(text):,} characters)", "dim")
    return cell


def _text(value: Any) -> str:
    return as_text(value) if isinstance(value, Decimal | list | dict) else str(value)


def _is_everyday(value: Any) -> bool:
    """Whether this is a fraction that reads well without an exponent."""
    if isinstance(value, Decimal):
        return value.is_finite() and (value == 0 or abs(value) >= Decimal("0.001"))
    return isinstance(value, float) and (value == 0 or 1e-3 <= abs(value) < 1e15)


def _decimals(value: float | Decimal) -> int:
    if isinstance(value, Decimal) and (scale := -int(value.as_tuple().exponent)) <= _MOST_DECIMALS:
        return max(scale, 0)
    return len(f"{value:.{_MOST_DECIMALS}f}".rstrip("0").partition(".")[2])
