"""Excel workbooks, with a last sheet that says where the rows came from."""

import math
import re
from collections.abc import Mapping
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal
from io import SEEK_CUR, BytesIO
from itertools import chain, count
from typing import IO, Any

from rosesql.cells import as_text
from rosesql.errors import InputError
from rosesql.export.dates import with_dates
from rosesql.export.scratch import scratch_folder
from rosesql.export.table import Table
from rosesql.extras import require

ROWS_IN_A_SHEET = 1_048_576
_LONGEST_TEXT = 32_767
_DIGITS_KEPT = 15
_FIRST_SOUND_YEAR = 1901
_LONGEST_NAME = 31
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_excel(table: Table, file: IO[bytes]) -> None:
    write_sheets({"Result": table}, file)


def write_sheets(tables: Mapping[str, Table], file: IO[bytes]) -> None:
    xlsxwriter = require("xlsxwriter", "export", "Writing Excel")
    with scratch_folder() as scratch, closing(_Loan(file)) as loan:
        options = {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True}
        try:
            with xlsxwriter.Workbook(loan, options) as book:
                _Workbook(book).fill(tables)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


class _Loan:
    """After a failure XlsxWriter leaves its archive open, which writes on when it is collected."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def close(self) -> None:
        self._file = _Nowhere()


class _Nowhere(BytesIO):
    def write(self, data: Any) -> int:
        self.seek(len(data), SEEK_CUR)
        return len(data)

    def close(self) -> None:
        """It must stay open, even if it is collected before the archive."""


class _Workbook:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._bold = book.add_format({"bold": True, "valign": "top"})
        self._formats = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}

    def fill(self, tables: Mapping[str, Table]) -> None:
        facts: list[tuple[str, str]] = []
        for name, table in tables.items():
            sheet, line = self._sheet(name, table.columns), 1
            facts += [("", "")] * bool(facts) + [("Sheet", sheet.name)] * (len(tables) > 1)
            facts += [fact for fact in table.about.items() if fact[1]]
            for row in chain.from_iterable(with_dates(table.batches())):
                if line == ROWS_IN_A_SHEET:
                    sheet, line = self._sheet(name, table.columns), 1
                for column, cell in enumerate(row):
                    self._write(sheet, line, column, cell)
                line += 1
        about = self._book.add_worksheet("About")
        about.set_column(0, 0, 12)
        about.set_column(1, 1, 100, self._book.add_format({"text_wrap": True, "valign": "top"}))
        for line, (name, text) in enumerate(facts):
            about.write_string(line, 0, name, self._bold)
            for column, start in enumerate(range(0, len(text), _LONGEST_TEXT), 1):
                about.write_string(line, column, text[start : start + _LONGEST_TEXT])

    def _sheet(self, wanted: str, columns: list[str]) -> Any:
        # Excel keeps the name History for itself.
        taken = {"about", "history", *(sheet.name.lower() for sheet in self._book.worksheets())}
        wanted, endings = _NOT_IN_A_NAME.sub("_", wanted), chain([""], (f" {n}" for n in count(2)))
        names = (wanted[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
        sheet = self._book.add_worksheet(next(name for name in names if name.lower() not in taken))
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(columns):
            sheet.set_column(column, column, min(max(len(name) + 2, 20), 50))
            sheet.write_string(0, column, name, self._bold)
        return sheet

    def _write(self, sheet: Any, line: int, column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(line, column, cell)
        elif _is_a_safe_number(cell):
            sheet.write_number(line, column, float(cell))
        elif type(cell) in self._formats and _is_a_safe_time(cell):
            sheet.write_datetime(line, column, cell, self._formats[type(cell)])
        elif cell is not None:
            if len(text := as_text(cell)) > _LONGEST_TEXT:
                reason = f"A cell is longer than Excel's {_LONGEST_TEXT:,} characters"
                raise InputError(f"{reason}. Export to CSV or Parquet instead.")
            # The library takes text of this shape for its own markup.
            if text.startswith("<r>") and text.endswith("</r>"):
                sheet.write_rich_string(line, column, text[0], text[1], text[2:])
            else:
                sheet.write_string(line, column, text)


def _is_a_safe_number(cell: Any) -> bool:
    """Excel would round a longer number, and has no NaN."""
    if isinstance(cell, int):
        return bool(abs(cell) < 10**_DIGITS_KEPT)
    if isinstance(cell, Decimal):
        # An engine's quotient has endless decimals, and must still be a number to add up.
        return cell.is_finite() and abs(cell) < Decimal(10) ** (_DIGITS_KEPT - 2)
    return isinstance(cell, float) and math.isfinite(cell)


def _is_a_safe_time(cell: date | time) -> bool:
    """Excel has no time zones, and no days before 1900."""
    is_early = isinstance(cell, date) and cell.year < _FIRST_SOUND_YEAR
    return not is_early and getattr(cell, "tzinfo", None) is None
