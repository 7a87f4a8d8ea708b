"""Excel and OpenDocument workbooks: the cells of each sheet, as its CSV would show them."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from rosesql.errors import SourceError
from rosesql.sources.files.grid import STORED_DURATION, STORED_NUMBER, Grid, Workshop, load_rows
from rosesql.sources.files.layout import find_tables
from rosesql.sources.files.limits import MAX_EMPTY_CELLS, MAX_SHEET_CELLS
from rosesql.sources.files.sheet_formats import NumberFormat, SheetFormats, read_formats

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, XLRDError, CompDocError)
_OPENDOCUMENT_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)S")
_PLAIN = NumberFormat()
_LONGEST_GAP = 1_000
_TO_READ_HIDDEN = "to read what is hidden, pass --include-hidden"


def read_workbook(shop: Workshop, file: Path) -> Iterator[list[Grid]]:
    try:
        # First, because calamine loads some kinds of workbook whole as it opens them.
        formats = _checked_formats(shop, file) if zipfile.is_zipfile(file) else None
        with CalamineWorkbook.from_path(file) as book:
            formats = _checked_formats(shop, file) if formats is None else formats
            sheets = [s for s in book.sheets_metadata if s.typ == SheetType.WorkSheet]
            for about in sheets:
                label = f'{file.name}, sheet "{about.name}"'
                if about.visible != Visibility.Visible and not shop.reading.include_hidden:
                    shop.note(label, f"is hidden, so it is left out; {_TO_READ_HIDDEN}")
                    continue
                own = formats.pop(about.name, SheetFormats())
                sheet = _load(shop, label, book.get_sheet_by_name(about.name), own)
                is_default = re.fullmatch(r"[^\W\d]+ ?1", about.name) and len(sheets) == 1
                sheet.part = "" if is_default else about.name
                yield find_tables(sheet, may_overflow=False)
    except PasswordError as error:
        raise SourceError(f"{file.name} has a password. Save a copy without one.") from error
    except _DAMAGE as error:
        raise SourceError(f"{file.name} is damaged, or is no workbook. Save it again.") from error


def _checked_formats(shop: Workshop, file: Path) -> dict[str, SheetFormats]:
    """Refuses what would exhaust memory: a sheet is held as a rectangle, however empty."""
    try:
        formats = read_formats(file)
    except (KeyError, ValueError, IndexError) as error:
        raise zipfile.BadZipFile from error
    if formats is None:
        shop.note(file.name, "is read without its formats and hidden columns; save it as .xlsx")
    for name, sheet in (formats or {}).items():
        spanned = sheet.height * sheet.width
        if spanned > min(MAX_SHEET_CELLS, MAX_EMPTY_CELLS + 20 * sheet.cells):
            raise SourceError(
                f'{file.name}, sheet "{name}" spans {sheet.height:,} rows and {sheet.width:,} '
                f"columns, of which {sheet.cells:,} cells are filled. "
                "Clear any stray cells far from the table, or save it as CSV."
            )
    return formats or {}


def _load(shop: Workshop, label: str, sheet: CalamineSheet, formats: SheetFormats) -> Grid:
    left, right = (sheet.start or (0, 0))[1], (sheet.end or (0, -1))[1]
    hidden = {at for at in formats.hidden_columns if left <= at <= right}
    if shop.reading.include_hidden:
        hidden = set()
    elif hidden:
        shop.note(label, f"left out {len(hidden):,} of its columns as hidden; {_TO_READ_HIDDEN}")
    if formats.errors:
        remark = f"errors like #DIV/0! in {formats.errors:,} of its cells"
        shop.note(label, f"{remark} are read as missing")
    if formats.not_calculated:
        remark = f"formulas in {formats.not_calculated:,} of its cells have no saved result"
        shop.note(label, f"{remark} and are read as missing; open it in Excel and save it")
    shown = [at for at in range(left, right + 1) if at not in hidden]
    cells = {at: f"c{place}" for place, at in enumerate(shown)}
    width = load_rows(shop, label, _rows(sheet, formats, left, shown))
    summing = {n: [cells.get(at, "") for at in ats] for n, ats in formats.summing.items()}
    return Grid(shop, label, {f"c{i}": "" for i in range(width)}, summing_cells=summing)


def _rows(
    sheet: CalamineSheet, formats: SheetFormats, left: int, shown: Collection[int]
) -> Iterator[list[str]]:
    if not sheet.start:
        return
    # A value merged down several rows belongs to each. Rows start at 0, and columns at the first.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or formats.merged:
        merged.setdefault(top, []).append((column - left, bottom))
    carried: list[tuple[int, int, str]] = []
    gap = 0
    for number, cells in enumerate(sheet.iter_rows()):
        gap = gap + 1 if cells.count("") == len(cells) else 0
        if gap > _LONGEST_GAP:
            # Later rows move up, so their formulas no longer line up with them.
            if gap == _LONGEST_GAP + 1:
                for later in [n for n in formats.summing if n >= number]:
                    del formats.summing[later]
            continue
        own = formats.numbers.get(number, {})
        row = [_text(cell, own.get(at, _PLAIN)) for at, cell in enumerate(cells, left)]
        carried = [span for span in carried if span[1] >= number]
        if not gap:
            for column, _, text in carried:
                row[column] = row[column] or text
        carried += [(c, end, row[c]) for c, end in merged.get(number, ()) if 0 <= c < len(row)]
        yield row if len(shown) == len(row) else [row[at - left] for at in shown]


def _text(cell: object, format_: NumberFormat) -> str:
    match cell:
        case str() if cell.startswith("PT") and (long := _OPENDOCUMENT_DURATION.fullmatch(cell)):
            return STORED_DURATION + ":".join(long.groups())
        case str():
            return cell
        case bool():
            return str(cell).lower()
        case int() | float() if format_.mask and cell >= 0 and cell % 1 == 0:
            digits = list(f"{cell:0{format_.mask.count('0')}.0f}")
            shown = "".join(digits.pop() if mark == "0" else mark for mark in format_.mask[::-1])
            return "".join(digits) + shown[::-1]
        case int() | float():
            number = cell * format_.scale
            # Excel shows 15 digits. Those beyond are noise, as in 0.1 + 0.2.
            shown = f"{number:.0f}" if abs(number) < 2**63 and number % 1 == 0 else f"{number:.15g}"
            if "e" in shown and not 1e-15 < abs(number) < 1e20:
                return STORED_NUMBER + shown
            return STORED_NUMBER + (f"{Decimal(shown):f}" if "e" in shown else shown) + format_.unit
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            sign = "-" * (cell.days < 0)
            return f"{STORED_DURATION}{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(cell)
