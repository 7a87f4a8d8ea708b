"""The most that the file readers take. docs/files.md states each of these."""

from rosesql.errors import SourceError

MAX_FILES = 2_000
MAX_FILE_BYTES = 50 << 30
MAX_COLUMNS = 2_000
MAX_ROW_BYTES = 16 << 20
MAX_JSON_DOCUMENT_BYTES = 256 << 20
MAX_JSON_DEPTH = 64
MAX_UNPACKED_BYTES = 2 << 30
MAX_SHEET_CELLS = 50_000_000
MAX_EMPTY_CELLS = 4_000_000
MAX_CACHE_BYTES = 10 << 30


def check_width(label: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise SourceError(f"{label} has more than {MAX_COLUMNS:,} columns. Remove some.")
