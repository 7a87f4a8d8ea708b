"""Excel and OpenDocument workbooks: a table for each sheet."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from rosesql.errors import SourceError
from rosesql.sources.files.grid import STORED_NUMBER, Grid, Workshop, load_rows
from rosesql.sources.files.layout import find_table
from rosesql.sources.files.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES

_CHUNK = 4 << 20
_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>')
_ROW = re.compile(rb' r="[A-Z]*(\d+)"')
_NOT_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)</c>')


def read_workbook(shop: Workshop, file: Path) -> Iterator[Grid]:
    try:
        if zipfile.is_zipfile(file):
            _inspect(shop, file)
        with CalamineWorkbook.from_path(file) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetType.WorkSheet]
            for about in sheets:
                label = f'{file.name}, sheet "{about.name}"'
                width = load_rows(shop, label, _rows(book.get_sheet_by_name(about.name)))
                if grid := find_table(shop, label, width, is_text=False):
                    is_default = re.fullmatch(r"[^\W\d]+ ?1", about.name) and about is sheets[0]
                    grid.part = "" if is_default and len(sheets) == 1 else about.name
                    if about.visible != Visibility.Visible:
                        grid.note("is hidden in the workbook, and read like the others")
                    yield grid
    except PasswordError as error:
        raise SourceError(f"{file.name} has a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise SourceError(f"{file.name} is damaged, or is no workbook. Save it again.") from error


def _inspect(shop: Workshop, file: Path) -> None:
    """Refuses what would exhaust memory, and notes the cells that calamine gives as empty."""
    errors = formulas = 0
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            size = MAX_UNPACKED_BYTES >> 30
            raise SourceError(f"{file.name} unpacks to over {size} GiB. Save its sheets as CSV.")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            height, width = 0, 26
            with archive.open(name) as xml:
                for chunk in _chunks(xml):
                    errors += chunk.count(b' t="e"')
                    formulas += len(_NOT_CALCULATED.findall(chunk))
                    formulas -= len(_EMPTY_TEXT_RESULT.findall(chunk))
                    width = max([width, *map(_column_number, set(_FAR_COLUMN.findall(chunk)))])
                    last_cell = chunk.rfind(b' r="', 0, max(chunk.rfind(b"</c>"), 0))
                    if last_cell >= 0 and (row := _ROW.match(chunk, last_cell)):
                        height = max(height, int(row[1]))
            # A sheet is held as a full rectangle, however few cells are filled.
            if height * width > MAX_SHEET_CELLS:
                raise SourceError(
                    f"{file.name} has a sheet that spans over {MAX_SHEET_CELLS:,} cells. "
                    "Clear any stray cells far from the table, or save it as CSV."
                )
    if errors:
        shop.note(file.name, f"errors like #DIV/0! in {errors:,} of its cells are read as missing")
    if formulas:
        remark = f"formulas in {formulas:,} of its cells have no saved result"
        shop.note(file.name, f"{remark} and are read as missing; open it in Excel and save it")


def _chunks(xml: IO[bytes]) -> Iterator[bytes]:
    """Pieces that end where a row does."""
    rest = b""
    while more := xml.read(_CHUNK):
        chunk, _, rest = (rest[-_CHUNK:] + more).rpartition(b"</row>")
        yield chunk


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if not sheet.start:
        return
    # A value merged down several rows belongs to each. Rows start at 0, and columns at the first.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: list[tuple[int, int, str]] = []
    for number, cells in enumerate(sheet.iter_rows()):
        row = [_text(cell) for cell in cells]
        carried = [span for span in carried if span[1] >= number]
        if any(row):
            for column, _, text in carried:
                row[column] = row[column] or text
        carried += [(c, end, row[c]) for c, end in merged.get(number, ()) if 0 <= c < len(row)]
        yield row


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).lower()
        case int() | float():
            # Excel shows 15 digits. Those beyond are noise, as in 0.1 + 0.2.
            shown = f"{cell:.0f}" if abs(cell) < 2**63 and cell % 1 == 0 else f"{cell:.15g}"
            is_ordinary = 1e-15 < abs(cell) < 1e20
            return STORED_NUMBER + (f"{Decimal(shown):f}" if is_ordinary else shown)
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(cell)
