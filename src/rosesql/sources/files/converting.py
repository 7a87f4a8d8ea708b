"""Turns data files into the tables of one DuckDB file."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import duckdb

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_name, quote_text, reason, start_writing
from rosesql.sources.files.column_types import Typed, settle_ambiguity, type_columns
from rosesql.sources.files.delimited import read_delimited
from rosesql.sources.files.grid import Grid, Workshop, exact_path, unique_names
from rosesql.sources.files.json_records import read_json
from rosesql.sources.files.limits import check_width
from rosesql.sources.files.listing import FORMATS
from rosesql.sources.files.totals import type_without_totals
from rosesql.sources.files.workbook import read_workbook
from rosesql.sources.reading_options import ReadingOptions

_READERS = {"delimited": read_delimited, "workbook": read_workbook, "json": read_json}


def convert(files: Sequence[Path], reading: ReadingOptions, target: Path) -> list[str]:
    """Returns the notes."""
    tables: list[str] = []
    with closing(start_writing(target)) as engine:
        shop = Workshop(engine, target.parent, reading)
        for file in files:
            try:
                _convert_file(shop, file, tables, alone=len(files) == 1)
            except duckdb.Error as error:
                why = reason(error).replace(f"{target.parent}/", "")
                raise SourceError(f"{file.name} cannot be read: {why}. Save it again.") from error
            except OSError as error:
                advice = "Check its permissions, and the free disk space"
                raise SourceError(f"{file} cannot be read ({error.strerror}). {advice}.") from error
        engine.execute("CHECKPOINT kept")
    if not tables:
        raise SourceError(f"{files[0].name} is empty. Pass a file that holds data.")
    return shop.notes


def _convert_file(shop: Workshop, file: Path, tables: list[str], alone: bool) -> None:
    def claim(part: str) -> str:
        shared = part.lower() in map(str.lower, tables) or (not alone and _is_default(part))
        name = f"{file.stem}_{part}" if part and shared else part or file.stem
        tables[:] = unique_names([*tables, name.encode(errors="replace").decode()])
        return f"kept.{quote_name(tables[-1])}"

    format_ = FORMATS[file.suffix.lower()]
    if not file.stat().st_size:
        shop.note(file.name, "is empty, so it is left out")
    elif format_ == "parquet":
        rows = f"FROM read_parquet({exact_path(file)}, hive_partitioning = false)"
        check_width(file.name, len(shop.engine.sql(rows).columns))
        shop.engine.execute(f"CREATE TABLE {claim('')} AS {rows}")
    else:
        for grid in _READERS[format_](shop, file):
            typed = type_without_totals(grid) if grid.may_have_totals else type_columns(grid)
            _keep(grid, settle_ambiguity(grid, typed), claim(grid.part))


def _is_default(sheet: str) -> bool:
    """Whether it is like Sheet1, which says nothing without its file's name."""
    return sheet[-1:].isdigit()


def _keep(grid: Grid, typed: dict[str, Typed], table: str) -> None:
    engine = grid.shop.engine
    columns = ", ".join(f"{t.sql} AS {quote_name(grid.names[c])}" for c, t in typed.items())
    engine.execute(f"CREATE TABLE {table} AS SELECT {columns} FROM {grid.body}")
    for cell, column in typed.items():
        name = grid.names[cell]
        for note in column.notes:
            grid.note(f'column "{name}" {note}')
        if column.unit:
            comment = quote_text(f"In {column.unit}")
            engine.execute(f"COMMENT ON COLUMN {table}.{quote_name(name)} IS {comment}")
