"""A table of text inside the engine: what every format becomes before it gets its types."""

import csv
import glob
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.limits import MAX_ROW_BYTES, check_width
from rosesql.sources.files.manifest import Corrections, DataFile
from rosesql.sources.reading_options import DecimalMark, ReadingOptions

STORED_NUMBER = "\x01"
"""Starts a cell that the file itself holds as a number, so that its point is a decimal point."""
STORED_DURATION = "\x04"
"""Starts a cell that the file holds as a length of time, which 7:30 alone would leave open."""
# From here on, to plan an expression for each column takes longer than to run one over a list.
_WIDE_TABLE = 60
_WIDE_DIGITS = "０１２３４５６７８９．，－"
_PADDING = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff\x1a"


Row = Sequence[str | None]
Place = tuple[str, str]
"""A table and one of its columns."""


@dataclass
class Workshop:
    """What the readers share while one set of files is converted."""

    engine: DuckDBPyConnection
    folder: Path
    file: DataFile
    """The one that is being read."""
    notes: list[str] = field(default_factory=list)
    copies: list[tuple[Place, Place]] = field(default_factory=list)
    """Pairs of columns that come from one column of a file, so that to hide one hides both."""
    spills: list[tuple[Place, Place]] = field(default_factory=list)
    """Each column of a table with shifted rows, and one that may have got its cells."""

    @property
    def reading(self) -> ReadingOptions:
        return self.file.reading

    def note(self, label: str, remark: str) -> None:
        self.notes.append(f"{label}: {remark}.".encode(errors="replace").decode())


@dataclass
class Grid:
    """A rectangle of the engine's table `grid`, whose columns are c0, c1 and so on."""

    shop: Workshop
    label: str
    """The file, or the file and its sheet, for messages."""
    names: dict[str, str]
    """The name of each column that is in use."""
    part: str = ""
    """Its name within a file that holds several tables."""
    first_row: int = 0
    end_row: int = 2**62
    left_out: set[int] = field(default_factory=set)
    reasons: dict[int, str] = field(default_factory=dict)
    """By row, why it was left out."""
    header_rows: Sequence[int] = ()
    is_sheet: bool = True
    """Whether a person may have laid it out, with totals and headings among the records."""
    usual_decimal: DecimalMark | None = "point"
    """How to take 1.234 in this kind of file, if nothing else tells."""
    summing_cells: Mapping[int, Collection[str]] = field(default_factory=dict)
    """By row, the columns that hold a formula over other rows of the same column."""
    shift: int = 0
    """By how many columns the longest row runs past the header."""
    headings: dict[int, str] = field(default_factory=dict)
    """By row, the names that stand over groups of records."""

    @property
    def corrections(self) -> Corrections:
        return self.shop.file.sheets.get(self.part) or Corrections()

    @property
    def chosen_header(self) -> int | None:
        own = self.corrections.header_row
        return self.shop.reading.header_row if own is None else own

    @property
    def body(self) -> str:
        """SQL for the rows of data, each with its position as `n`."""
        cells = ", ".join(self.names)
        kept = f"n >= {self.first_row} AND n < {self.end_row} AND coalesce({cells}) IS NOT NULL"
        if self.left_out:
            kept += f" AND n NOT IN (SELECT unnest({sorted(self.left_out)}))"
        return f"(SELECT rowid AS n, {cells} FROM grid WHERE {kept})"

    def rows(self, clauses: str) -> dict[int, Row]:
        return {row[0]: row[1:] for row in self.fetch(f"FROM {self.body} {clauses}")}

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.shop.engine.execute(sql).fetchall()

    def note(self, remark: str) -> None:
        self.shop.note(self.label, remark)

    def leave_out(self, rows: Mapping[int, Row], why: str) -> None:
        self.left_out.update(rows)
        self.reasons |= dict.fromkeys(rows, why)
        # Those that the user keeps come back once the table has been found.
        if rows := {n: row for n, row in rows.items() if n + 1 not in self.corrections.keep_rows}:
            first = min(rows)
            which = f"{len(rows):,} rows" if len(rows) > 1 else f"row {first + 1}"
            start = f", from row {first + 1}" if len(rows) > 1 else ""
            self.note(f"left out {which} {why}{start}{quoted(rows[first])}")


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
    tidied = f"SELECT {tidy('COLUMNS(*)')} FROM ("
    if width > _WIDE_TABLE:
        listed = ", ".join(columns)
        cells = ", ".join(f"cells[{i + 1}] AS c{i}" for i in range(width))
        tidied = f"SELECT {cells} FROM (SELECT [{tidy('v')} FOR v IN [{listed}]] AS cells"
    shop.engine.execute(
        f"CREATE OR REPLACE TABLE grid AS {tidied} "
        f"FROM read_csv({exact_path(file)}, columns = {columns}, sep = {quote_text(separator)}, "
        "quote = '\"', escape = '\"', header = false, auto_detect = false, strict_mode = true, "
        f"hive_partitioning = false, max_line_size = {MAX_ROW_BYTES}, "
        f"buffer_size = {2 * MAX_ROW_BYTES}, {options}))"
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


def quoted(cells: Iterable[str | None]) -> str:
    """The only way for a note to show cells, so that `without_quotes` can take them out again."""
    text = " ".join(re.sub("[\x01-\x04]", "", ", ".join(filter(None, cells))).split())
    return f'\x02 ("{text[:40]}{"…" * (len(text) > 40)}")\x03'


def with_quotes(note: str) -> str:
    return re.sub("[\x02\x03]", "", note)


def without_quotes(note: str) -> str:
    return re.sub("\x02[^\x03]*\x03", "", note)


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
