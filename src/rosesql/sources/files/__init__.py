"""CSV, Excel, Parquet and JSON files, through DuckDB. Importing this needs no DuckDB."""

from pathlib import Path

from rosesql.extras import require
from rosesql.sources.base import Source
from rosesql.sources.files.listing import is_data_file
from rosesql.sources.reading_options import ReadingOptions

__all__ = ["is_data_file", "open_files"]


def open_files(path: Path, timeout: float, reading: ReadingOptions | None = None) -> Source:
    """`path` is one data file, or a folder of them."""
    for module in ("duckdb", "pytz", "python_calamine", "xlrd"):
        require(module, "files", "Reading data files")
    from rosesql.sources.files.source import FileSource

    return FileSource(path, timeout, reading or ReadingOptions())
