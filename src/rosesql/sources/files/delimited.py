"""CSV and its kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb

from rosesql.errors import SourceError
from rosesql.sources.files.decoding import as_utf8
from rosesql.sources.files.grid import Grid, Workshop, load_csv, load_rows
from rosesql.sources.files.layout import find_tables
from rosesql.sources.files.limits import MAX_ROW_BYTES, check_width

# In a tie the earlier wins: commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
_TAIL_BYTES = 1 << 20
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?', re.IGNORECASE)
_OTHER_FORMATS = ("PK\x03\x04", "%PDF", "SQLite format", "<!doctype", "<!DOCTYPE", "<html", "<?xml")


def read_delimited(shop: Workshop, file: Path) -> Iterator[list[Grid]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    with file.open("rb") as raw:
        if raw.read(16).decode("latin-1").startswith(_OTHER_FORMATS):
            raise SourceError(f"{file.name} is not CSV inside. Give it its true extension.")
    text = as_utf8(shop, file)
    sample = list(islice(_lines(text, file.name), _SAMPLE_LINES))
    declared = _SEPARATOR_LINE.fullmatch(sample[0]) if sample else None
    separator = shop.reading.separator or (declared[1] if declared else _guess_separator(sample))
    width = _load_regular(shop, text, file.name, separator, sample) if not declared else None
    if width is None:
        lines = islice(_lines(text, file.name), 1 if declared else 0, None)
        width = load_rows(shop, file.name, _rows(lines, file.name, separator))
    sheet = Grid(shop, file.name, {f"c{i}": "" for i in range(width)})
    # Semicolons separate where the comma may be the decimal mark.
    sheet.usual_decimal = None if separator == ";" else "point"
    yield find_tables(sheet, may_overflow=True)


def _lines(text: Path, label: str) -> Iterator[str]:
    with text.open(encoding="utf-8", newline="") as stream:
        while line := stream.readline(MAX_ROW_BYTES):
            if len(line) == MAX_ROW_BYTES:
                size = MAX_ROW_BYTES >> 20
                raise SourceError(f"{label} has a line over {size} MiB. Check that it is CSV.")
            yield line


def _rows(lines: Iterator[str], label: str, separator: str) -> Iterator[list[str]]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            # The reader looks past the last line only from inside a quote.
            if ended:
                break
            yield row
            line = reader.line_num + 1
        else:
            return
    raise SourceError(f"{label} opens a quote on line {line} and never closes it. Mend that line.")


def _guess_separator(sample: list[str]) -> str:
    def fit(separator: str) -> tuple[int, bool]:
        rows = [row for row in _split(sample, separator) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing = max(widths.values(), default=0)
        return agreeing, bool(rows) and widths[len(rows[0])] == agreeing

    best = max(_SEPARATORS, key=fit)
    filled = sum(bool(line.strip()) for line in sample)
    # In a file of one column, the odd value holds a mark that separates nothing.
    return best if fit(best)[0] > (filled > 2) or best == "," else ","


def _split(sample: list[str], separator: str) -> list[list[str]]:
    with suppress(csv.Error):
        return list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    return []


def _load_regular(
    shop: Workshop, text: Path, label: str, separator: str, sample: list[str]
) -> int | None:
    """The engine's own parser is many times faster, but takes only well-formed rows.

    It also skips empty lines, which set a table off from what follows it.
    """
    with text.open("rb") as raw:
        raw.seek(max(0, text.stat().st_size - _TAIL_BYTES))
        if re.search(rb"\n\r?\n", raw.read().rstrip()):
            return None
    widths = {len(row) for row in _split(sample, separator)}
    if len(widths) == 1 and (width := widths.pop()) > 1 and ' "' not in "".join(sample):
        check_width(label, width)
        with suppress(duckdb.InvalidInputException, duckdb.NotImplementedException):
            load_csv(shop, text, separator, width, "null_padding = false")
            return width
    return None
