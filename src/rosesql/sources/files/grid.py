"""A table of text inside the engine: what every format becomes before it gets its types."""

import csv
import glob
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.limits import MAX_ROW_BYTES, check_width
from rosesql.sources.reading_options import DecimalMark, ReadingOptions

STORED_NUMBER = "\x01"
"""Starts a cell that the file itself holds as a number, so that its point is a decimal point."""
_WIDE_DIGITS = "０１２３４５６７８９．，－"
_PADDING = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff\x1a"


@dataclass
class Workshop:
    """What the readers share while one set of files is converted."""

    engine: DuckDBPyConnection
    folder: Path
    reading: ReadingOptions
    notes: list[str] = field(default_factory=list)

    def note(self, label: str, remark: str) -> None:
        self.notes.append(f"{label}: {remark}.")


@dataclass
class Grid:
    """Describes the engine's table `grid`, whose columns are c0, c1 and so on."""

    shop: Workshop
    label: str
    """The file, or the file and its sheet, for messages."""
    names: dict[str, str]
    """The name of each column that is in use."""
    part: str = ""
    """Its name within a file that holds several tables."""
    first_row: int = 0
    left_out: set[int] = field(default_factory=set)
    may_have_totals: bool = True
    usual_decimal: DecimalMark | None = "point"
    """How to take 1.234 in this kind of file, if nothing else tells."""

    @property
    def body(self) -> str:
        """SQL for the rows of data, each with its position as `n`."""
        kept = f"rowid >= {self.first_row} AND coalesce({', '.join(self.names)}) IS NOT NULL"
        if self.left_out:
            kept += f" AND rowid NOT IN (SELECT unnest({sorted(self.left_out)}))"
        return f"(SELECT rowid AS n, * FROM grid WHERE {kept})"

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.shop.engine.execute(sql).fetchall()

    def note(self, remark: str) -> None:
        self.shop.note(self.label, remark)


def load_rows(shop: Workshop, label: str, rows: Iterable[Sequence[str]]) -> int:
    """Fills `grid` from rows of any length, one at a time, and returns its width."""
    file = shop.folder / "rows.csv"
    width, written = 1, 0
    with file.open("w", encoding="utf-8", errors="replace", newline="") as out:
        writer = csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for row in rows:
            end = len(row)
            while end > width and not row[end - 1]:
                end -= 1
            if end > width:
                check_width(label, width := end)
            writer.writerow(row[:end] or [""])
            written += 1
    load_csv(shop, file, ",", width, "null_padding = true, parallel = false, new_line = '\\n'")
    file.unlink()
    if len(shop.engine.table("grid")) != written:
        raise SourceError(f"DuckDB did not load every row of {label}. Save it as Parquet.")
    return width


def load_csv(shop: Workshop, file: Path, separator: str, width: int, options: str) -> None:
    columns = {f"c{i}": "VARCHAR" for i in range(width)}
    shop.engine.execute(
        f"CREATE OR REPLACE TABLE grid AS SELECT {', '.join(f'{tidy(c)} AS {c}' for c in columns)} "
        f"FROM read_csv({exact_path(file)}, columns = {columns}, sep = {quote_text(separator)}, "
        "quote = '\"', escape = '\"', header = false, auto_detect = false, strict_mode = true, "
        f"hive_partitioning = false, max_line_size = {MAX_ROW_BYTES}, "
        f"buffer_size = {2 * MAX_ROW_BYTES}, {options})"
    )


def tidy(cell: str) -> str:
    """SQL for the text without its padding, with accents in one form, and NULL if it is empty."""
    slow = f"nfc_normalize(translate({cell}, chr(160) || chr(0), ' '))"
    slow = f"nullif(trim({slow}, '{_PADDING}'), '')"
    narrow = f"translate({slow}, '{_WIDE_DIGITS}', '0123456789.,-')"
    slow = f"if(regexp_full_match({cell}, '[{_WIDE_DIGITS}]+'), {narrow}, {slow})"
    plain = f"strlen({cell}) = length({cell}) AND {cell} >= '!' AND {cell}[-1] >= '!'"
    return f"CASE WHEN {plain} THEN {cell} ELSE {slow} END"


def exact_path(file: Path) -> str:
    """DuckDB takes every path as a pattern."""
    return quote_text(glob.escape(str(file)))


def excerpt(cells: Iterable[str | None]) -> str:
    text = " ".join(", ".join(filter(None, cells)).replace(STORED_NUMBER, "").split())
    return f'"{text[:40]}…"' if text[40:] else f'"{text}"'


def unique_names(wanted: Sequence[str]) -> list[str]:
    """The first of each name keeps it, and the others are numbered."""
    reserved = {name.lower() for name in wanted}
    names: dict[str, str] = {}
    for name in wanted:
        free, number = name, 1
        while free.lower() in names or (number > 1 and free.lower() in reserved):
            number += 1
            free = f"{name}_{number}"
        names[free.lower()] = free
    return list(names.values())
