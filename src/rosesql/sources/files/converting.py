"""Turns data files into the tables of one DuckDB file."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_name, reason, start_writing
from rosesql.sources.files.appending import append_parts
from rosesql.sources.files.cache import DISK_FULL, Conversion, no_room
from rosesql.sources.files.column_types import Typed, as_text, settle_ambiguity, type_columns
from rosesql.sources.files.delimited import read_delimited
from rosesql.sources.files.grid import (
    Grid,
    Place,
    Workshop,
    exact_path,
    quoted,
    unique_names,
    with_quotes,
)
from rosesql.sources.files.json_records import read_json
from rosesql.sources.files.layout import ABOVE
from rosesql.sources.files.limits import check_width
from rosesql.sources.files.listing import FORMATS
from rosesql.sources.files.manifest import DataFile
from rosesql.sources.files.outline import add_headings, fill_down
from rosesql.sources.files.preview import TablePreview, preview_of, stored_preview
from rosesql.sources.files.stacking import Part, comment_units, stack_parts
from rosesql.sources.files.totals import labelled_rows, leave_out_totals
from rosesql.sources.files.workbook import read_workbook
from rosesql.turn_control import check_stopped, on_stop

_READERS = {"delimited": read_delimited, "workbook": read_workbook, "json": read_json}


def preview(file: Path, described: DataFile) -> tuple[list[TablePreview], list[str]]:
    """One file's tables and the notes on them. Nothing is kept."""
    previews: list[TablePreview] = []
    with TemporaryDirectory(prefix="rosesql-") as folder:
        notes = convert({file: described}, Path(folder, "preview.duckdb"), previews).notes
    return previews, list(map(with_quotes, notes))


def convert(
    files: Mapping[Path, DataFile], target: Path, previews: list[TablePreview] | None = None
) -> Conversion:
    tables: list[str] = []
    parts: list[Part] = []
    rows: dict[str, int] = {}
    file = first = next(iter(files))
    try:
        with closing(start_writing(target)) as engine, on_stop(engine.interrupt):
            # Its time grows with the square of a table's width.
            engine.execute("SET disabled_optimizers = 'common_subexpressions'")
            shop = Workshop(engine, target.parent, files[first])
            for file, shop.file in files.items():
                check_stopped()
                # The first of an upload's files names its tables as it did before others came.
                alone = file == first and (len(files) == 1 or bool(shop.file.added))
                own = _convert_file(shop, file, tables, alone, previews)
                rows[file.name] = sum(len(engine.table(f"kept.{quote_name(p.table)}")) for p in own)
                added = append_parts(shop, own, parts) if shop.file.continues else []
                parts += [part for part in own if part not in added]
            stack_parts(shop, parts, tables)
            engine.execute("CHECKPOINT kept")
    except (duckdb.Error, OSError) as error:
        check_stopped()
        if any(cause in str(error) for cause in (*map(os.strerror, DISK_FULL), "Could not write")):
            raise no_room() from error
        if isinstance(error, OSError):
            advice = "Check its permissions"
            raise SourceError(f"{file} cannot be read ({error.strerror}). {advice}.") from error
        why = reason(error).replace(f"{target.parent}/", "")
        if isinstance(error, duckdb.ConversionException):
            why = "a cell does not fit its column"  # The message would quote it.
        raise SourceError(f"{file.name} cannot be read: {why}. Save it again.") from error
    if not tables:
        raise SourceError(f"{first.name} is empty. Pass a file that holds data.")
    # A reply shows only the first few notes, and titles change no figure.
    notes = sorted(dict.fromkeys(shop.notes), key=lambda note: ABOVE in note)
    return Conversion(notes, shop.copies, shop.spills, rows)


def _convert_file(
    shop: Workshop, file: Path, tables: list[str], alone: bool, previews: list[TablePreview] | None
) -> list[Part]:
    def claim(part: str, ending: str = "") -> str:
        shared = (part + ending).lower() in map(str.lower, tables) or (
            not alone and _is_default(part)
        )
        name = (f"{file.stem}_{part}" if part and shared else part or file.stem) + ending
        tables[:] = unique_names([*tables, name.encode(errors="replace").decode()])
        return tables[-1]

    format_, parts = FORMATS[file.suffix.lower()], []
    if not file.stat().st_size:
        shop.note(file.name, "is empty, so it is left out")
    elif format_ == "parquet":
        rows = f"FROM read_parquet({exact_path(file)}, hive_partitioning = false)"
        stored = stored_preview(shop.engine, rows)
        check_width(file.name, len(stored.columns))
        shop.engine.execute(f"CREATE TABLE kept.{quote_name(table := claim(''))} AS {rows}")
        columns = {c: (type_, "") for c, type_ in zip(stored.columns, stored.types, strict=True)}
        parts.append(Part(table, file, "", columns, may_stack=False))
        if previews is not None:
            previews.append(stored)
    else:
        for grids in _READERS[format_](shop, file):
            origins: dict[str, Place] = {}
            main_sums: set[float] = set()
            for number, grid in enumerate(grids, 1):
                typed = settle_ambiguity(grid, _corrected(grid))
                sums = _sums(grid, typed) if grids[1:] else set()
                if number > 1 and not grid.rows("LIMIT 1"):
                    grid.note(f"left out cells apart from the table{quoted(grid.names.values())}")
                    continue
                if sums and sums <= main_sums and shop.reading.total_rows != "keep":
                    grid.leave_out(grid.rows(""), "that repeat the totals of the main table")
                    continue
                table = claim(grid.part, f"_{number}" if number > 1 else "")
                columns = _keep(grid, typed, table, origins)
                may_stack = number == 1 and (format_ == "workbook" or not grid.part)
                parts.append(Part(table, file, grid.part, columns, may_stack))
                if previews is not None:
                    previews.append(preview_of(grid, typed))
                if number > 1:
                    grid.note(f'holds another table, which is read as "{table}"')
                else:
                    main_sums = sums
    return parts


def _is_default(sheet: str) -> bool:
    """Whether it is like Sheet1, which says nothing without its file's name."""
    return sheet[-1:].isdigit()


def _corrected(grid: Grid) -> dict[str, Typed]:
    """The user has the last word, because a total is found by the rows and types in the file."""
    chosen, typed = grid.corrections, _type_records(grid)
    if chosen.drop_rows:
        grid.leave_out(grid.rows(f"WHERE n + 1 IN {[*chosen.drop_rows]}"), "as you chose")
        # Such a row may have kept a column from being figures, and so have hidden its totals.
        typed = _type_records(grid)
    if kept := grid.left_out & {row - 1 for row in chosen.keep_rows}:
        grid.left_out = (grid.left_out - kept).union(grid.header_rows)
        grid.first_row = min(grid.first_row, *kept)
        typed = type_columns(grid)
    return typed | {c: as_text(c) for c in typed if chosen.types.get(grid.names[c]) == "text"}


def _type_records(grid: Grid) -> dict[str, Typed]:
    """Labelled rows are set aside while the types are found, because a label is no date or id."""
    if not grid.is_sheet:
        return type_columns(grid)
    labelled = labelled_rows(grid)
    grid.left_out |= labelled.keys()
    typed, typed_without = type_columns(grid), set(grid.left_out)
    grid.left_out -= labelled.keys()
    fill_down(grid, typed)
    if grid.shop.reading.total_rows != "keep":
        leave_out_totals(grid, settle_ambiguity(grid, typed, must=False), labelled)
    if headings := grid.headings:
        add_headings(grid)
        grid.headings = {}
    return typed if grid.left_out == typed_without and not headings else type_columns(grid)


def _sums(grid: Grid, typed: dict[str, Typed]) -> set[float]:
    sums = [
        f"round(sum({t.sql}), 2)::DOUBLE" for t in typed.values() if t.is_figure and t.unit != "%"
    ]
    return set(grid.fetch(f"SELECT {', '.join(sums)} FROM {grid.body}")[0]) if sums else set()


def _keep(
    grid: Grid, typed: dict[str, Typed], table: str, origins: dict[str, Place]
) -> dict[str, tuple[str, str]]:
    """`origins` has the first column that was made from each of the sheet's, and is added to."""
    made = [
        (cell, grid.names[cell] + ending, f"if({test}, {column.sql}, NULL)" if test else column.sql)
        for cell, column in typed.items()
        for ending, test in (column.by_unit or {"": ""}).items()
    ]
    names = unique_names([name for _, name, _ in made])
    selected = ", ".join(
        f"{sql} AS {quote_name(n)}" for (*_, sql), n in zip(made, names, strict=True)
    )
    target = f"kept.{quote_name(table)}"
    grid.fetch(f"CREATE TABLE {target} AS SELECT {selected} FROM {grid.body}")
    [counts] = grid.fetch(f"SELECT count(COLUMNS(*)) FROM {target}")
    columns = {}
    for (cell, _, _), name, count in zip(made, names, counts, strict=True):
        column = typed[cell]
        if (first := origins.setdefault(cell.partition("_")[0], (table, name))) != (table, name):
            grid.shop.copies.append((first, (table, name)))
        kind = "figure" if column.is_figure else "date" if column.is_date else "label"
        columns[name] = (kind if count else "", column.unit)
    comment_units(grid.shop, target, columns)
    firsts = [origins[cell.partition("_")[0]] for cell in typed]
    for by in range(1, grid.shift + 1):
        grid.shop.spills += zip(firsts, firsts[by:], strict=False)
    for cell, column in typed.items():
        for note in column.notes:
            grid.note(f'column "{grid.names[cell]}" {note}')
    return columns
