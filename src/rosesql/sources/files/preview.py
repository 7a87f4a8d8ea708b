"""Shows how a table was read: its first and last records, and the rows that were left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from duckdb import DuckDBPyConnection

from rosesql.sources.files.column_types import Typed
from rosesql.sources.files.grid import STORED_DURATION, STORED_NUMBER, Grid

_FIRST_RECORDS, _LAST_RECORDS = 6, 3
_LEFT_OUT_AT_EACH_END = 50
_LONGEST_CELL = 80


@dataclass(frozen=True)
class Line:
    row: int
    kind: Literal["header", "record", "left out"]
    cells: list[str | None]
    why: str = ""


@dataclass(frozen=True)
class TablePreview:
    sheet: str
    columns: list[str]
    types: list[str]
    rows: int
    left_out: int
    lines: list[Line]


def preview_of(grid: Grid, typed: Mapping[str, Typed]) -> TablePreview:
    """Records are shown as they were read, and other rows as they stand in the file."""
    left_out = sorted(grid.left_out.difference(grid.header_rows))
    some = [*left_out[:_LEFT_OUT_AT_EACH_END], *left_out[-_LEFT_OUT_AT_EACH_END:]]
    raw = f"SELECT rowid, {', '.join(grid.names)} FROM grid"
    lines = [
        Line(n + 1, "left out", _shown(cells), grid.reasons.get(n, "as a heading"))
        if n not in grid.header_rows
        else Line(n + 1, "header", _shown(cells))
        for n, *cells in grid.fetch(f"{raw} WHERE rowid IN {[-1, *grid.header_rows, *some]}")
    ]
    read = ", ".join(c if typed[c].by_unit else f"({typed[c].sql})::VARCHAR" for c in grid.names)
    records = grid.fetch(
        f"SELECT n, {read} FROM {grid.body} WHERE n + 1 IN {[0, *grid.corrections.keep_rows]} "
        f"OR n IN (SELECT unnest(min(n, {_FIRST_RECORDS}) || max(n, {_LAST_RECORDS})) "
        f"FROM {grid.body})"
    )
    lines += [Line(n + 1, "record", _shown(cells)) for n, *cells in records]
    [(rows,)] = grid.fetch(f"SELECT count(*) FROM {grid.body}")
    types = [typed[cell].type for cell in grid.names]
    lines.sort(key=lambda line: line.row)
    return TablePreview(grid.part, [*grid.names.values()], types, rows, len(left_out), lines)


def stored_preview(engine: DuckDBPyConnection, rows: str) -> TablePreview:
    """For a format that has its own types, and nothing but records."""
    stored = engine.sql(rows)
    first = stored.select("COLUMNS(*)::VARCHAR").limit(_FIRST_RECORDS).fetchall()
    lines = [Line(row, "record", _shown(cells)) for row, cells in enumerate(first, 1)]
    return TablePreview("", stored.columns, [t.id for t in stored.types], len(stored), 0, lines)


def _shown(cells: Iterable[str | None]) -> list[str | None]:
    return [c and c.lstrip(STORED_NUMBER + STORED_DURATION)[:_LONGEST_CELL] for c in cells]
