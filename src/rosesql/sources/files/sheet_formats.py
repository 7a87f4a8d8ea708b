"""What a workbook knows about its cells besides their values, none of which calamine gives."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from io import StringIO
from pathlib import Path
from xml.parsers import expat

import xlrd

from rosesql.errors import SourceError
from rosesql.sources.files.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from rosesql.sources.files.numbers import number_spelling

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_RANGE = re.compile(r"(?<![!\w$'])\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?(?![\w(!])")


@dataclass(frozen=True)
class NumberFormat:
    unit: str = ""
    scale: int = 1
    mask: str = ""
    """Such as 00000 or 000-00-0000, for a code."""


@dataclass
class SheetFormats:
    """Rows and columns count from 0."""

    numbers: dict[int, dict[int, NumberFormat]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, the formats that change what a number means."""
    summing: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By row, the columns with a formula over other rows of the same column."""
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    errors: int = 0
    not_calculated: int = 0
    cells: int = 0
    height: int = 0
    width: int = 0


def read_formats(file: Path) -> dict[str, SheetFormats] | None:
    """By the sheet's name. None for .xlsb, whose formats no library reads."""
    if not zipfile.is_zipfile(file):
        return _read_xls(file)
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            size = MAX_UNPACKED_BYTES >> 30
            raise SourceError(f"{file.name} unpacks to over {size} GiB. Save its sheets as CSV.")
        if "content.xml" in archive.namelist():
            return _OpenDocument(archive).sheets
        return _read_xlsx(archive) if "xl/workbook.xml" in archive.namelist() else None


@cache
def _number_format(code: str) -> NumberFormat | None:
    positive = code.split(";")[0]
    bare = _LITERAL.sub("", positive)
    shown = _LITERAL.sub(lambda found: "".join(found.groups("")), positive)
    if "%" in shown:
        return NumberFormat("%", 100 if "%" in bare else 1)
    if re.fullmatch(r"00[-0 ]*", shown):
        return NumberFormat(mask=shown)
    money = number_spelling(re.sub(r"[#0?][#0?,. ]*", "1", shown, count=1).strip())
    return NumberFormat(money.unit) if money and money.unit else None


def _sums_own_column(formula: str, letters: str, row: int) -> bool:
    """A running balance also uses its own column, but just one cell of it, or its own row too."""
    rows = 0
    for left, top, right, bottom in _RANGE.findall(formula):
        if int(top) <= row <= int(bottom or top) or not left == (right or left) == letters:
            return False
        rows += int(bottom or top) - int(top) + 1
    is_of_table = re.match(r"SUBTOTAL\(\d+,\w*\[[^@#]", formula)
    return rows > 1 or bool(is_of_table)


def _parse(
    archive: zipfile.ZipFile,
    member: str,
    start: Callable[[str, dict[str, str]], None],
    text: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    with archive.open(member) as xml:
        parser.ParseFile(xml)


def _elements(archive: zipfile.ZipFile, member: str) -> list[tuple[str, dict[str, str]]]:
    """Each tag of a small part with its attributes, all without their prefixes."""
    found = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        found.append((tag.split(":")[-1], {k.split(":")[-1]: v for k, v in attributes.items()}))

    if member in archive.namelist():
        _parse(archive, member, start)
    return found


def _read_xlsx(archive: zipfile.ZipFile) -> dict[str, SheetFormats]:
    codes, styles, part = dict(_BUILT_IN), [], ""
    for tag, attributes in _elements(archive, "xl/styles.xml"):
        part = tag if tag in ("numFmts", "cellXfs", "cellStyleXfs", "dxfs") else part
        if (part, tag) == ("numFmts", "numFmt"):
            codes[attributes["numFmtId"]] = attributes["formatCode"]
        elif (part, tag) == ("cellXfs", "xf"):
            styles.append(_number_format(codes.get(attributes.get("numFmtId", ""), "")))
    links = _elements(archive, "xl/_rels/workbook.xml.rels")
    members = {a["Id"]: "xl/" + re.sub("^/?xl/", "", a["Target"]) for _, a in links if "Id" in a}
    by_style = {str(style): format_ for style, format_ in enumerate(styles) if format_}
    return {
        attributes["name"]: _Worksheet(archive, members[attributes["id"]], by_style).formats
        for tag, attributes in _elements(archive, "xl/workbook.xml")
        if tag == "sheet" and members.get(attributes.get("id", "")) in archive.namelist()
    }


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


class _Worksheet:
    def __init__(
        self, archive: zipfile.ZipFile, member: str, styles: dict[str, NumberFormat]
    ) -> None:
        self.formats = SheetFormats()
        self._styles = styles
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._tag = self._shared = ""
        self._summing_shared: set[str] = set()
        _parse(archive, member, self._start, self._text)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition(":")[2]
        formats = self.formats
        if tag == "c":
            self._cell = attributes
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = _column_number(letters) if letters else self._column + 1
        elif tag in ("v", "is"):
            formats.cells += 1
            formats.height, formats.width = self._row + 1, max(formats.width, self._column + 1)
            formats.errors += self._cell.get("t") == "e"
            if format_ := self._styles.get(self._cell.get("s", "0")):
                formats.numbers[self._row][self._column] = format_
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f":
            # Until its result is seen. An empty text needs none.
            formats.not_calculated += self._cell.get("t") != "str"
            self._cell["formula"], self._shared = "yes", attributes.get("si", "")
            if self._shared in self._summing_shared:
                formats.summing[self._row].append(self._column)
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            formats.hidden_columns.update(range(int(attributes["min"]) - 1, int(attributes["max"])))

    def _text(self, text: str) -> None:
        if self._tag == "f":
            letters = self._cell.get("r", "").rstrip("0123456789")
            if _sums_own_column(text, letters, self._row + 1):
                self.formats.summing[self._row].append(self._column)
                self._summing_shared.update(filter(None, [self._shared]))
        elif self._tag == "v" and self._cell.pop("formula", ""):
            self.formats.not_calculated -= self._cell.get("t") != "str"


class _OpenDocument:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.sheets: dict[str, SheetFormats] = {}
        self._formats = SheetFormats()
        self._rows = self._columns = range(0)
        self._is_number = False
        _parse(archive, "content.xml", self._start, self._text)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            self._formats = self.sheets[attributes.get("table:name", "")] = SheetFormats()
            self._rows = self._columns = range(0)
        elif tag == "table:table-row":
            self._rows = range(self._rows.stop, self._rows.stop + count("rows-repeated"))
            self._columns = range(0)
        elif tag in ("table:table-column", "table:table-cell", "table:covered-table-cell"):
            start, formats = self._columns.stop, self._formats
            self._columns = range(start, start + count("columns-repeated"))
            kind = attributes.get("office:value-type")
            self._is_number = kind == "float"
            if attributes.get("table:visibility") == "collapse":
                formats.hidden_columns.update(self._columns[:MAX_COLUMNS])
            if kind:
                formats.cells += len(self._rows) * len(self._columns)
                formats.height, formats.width = (
                    self._rows.stop,
                    max(formats.width, self._columns.stop),
                )
            if kind in ("percentage", "currency"):
                unit = attributes.get("office:currency", "")
                self._set(_number_format("0%" if kind == "percentage" else f'"{unit}"0'))
            if (height := count("rows-spanned")) > 1:
                top = self._rows.start
                formats.merged.append(((top, start), (top + height - 1, start)))

    def _text(self, text: str) -> None:
        if self._is_number and re.fullmatch(r"0\d+", text):
            self._set(NumberFormat(mask="0" * len(text)))

    def _set(self, format_: NumberFormat | None) -> None:
        if format_:
            shared = dict.fromkeys(self._columns[:MAX_COLUMNS], format_)
            for row in self._rows[: MAX_COLUMNS**2 // len(shared)]:
                self._formats.numbers[row].update(shared)


def _read_xls(file: Path) -> dict[str, SheetFormats]:
    sheets = {}
    with xlrd.open_workbook(file, StringIO(), formatting_info=True, ragged_rows=True) as book:
        codes = {key: format_.format_str or "" for key, format_ in book.format_map.items()}
        styles = [_number_format(codes.get(style.format_key, "")) for style in book.xf_list]
        for sheet in book.sheets():
            formats = sheets[sheet.name] = SheetFormats(height=sheet.nrows, width=sheet.ncols)
            formats.hidden_columns = {at for at, about in sheet.colinfo_map.items() if about.hidden}
            for row in range(sheet.nrows):
                formats.cells += sheet.row_len(row)
                for column, cell in enumerate(sheet.row(row)):
                    formats.errors += cell.ctype == xlrd.XL_CELL_ERROR
                    if cell.ctype == xlrd.XL_CELL_NUMBER and (format_ := styles[cell.xf_index]):
                        formats.numbers[row][column] = format_
    return sheets
