"""DuckDB files. Importing this module needs no DuckDB."""

from pathlib import Path

from rosesql.extras import require
from rosesql.sources.base import Source


def open_duckdb(path: Path, timeout: float) -> Source:
    for module in ("duckdb", "pytz"):
        require(module, "duckdb", "Reading a DuckDB file")
    from rosesql.sources.duckdb_source import DuckDBFile

    return DuckDBFile(path, timeout)
