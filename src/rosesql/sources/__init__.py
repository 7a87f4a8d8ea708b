"""Databases, behind the read-only guard."""

import os
from pathlib import Path

from rosesql.errors import SourceError
from rosesql.sources.base import Source
from rosesql.sources.reading_options import ReadingOptions
from rosesql.sources.sqlite import SQLiteSource

_SQLITE_URL = "sqlite:///"


def open_source(
    target: str | Path, timeout: float, reading: ReadingOptions | None = None
) -> Source:
    location = str(target)
    if location.startswith(_SQLITE_URL):
        location = location.removeprefix(_SQLITE_URL)
    elif "://" in location:
        # Only the scheme is repeated, because the rest may hold a password.
        scheme = location.partition("://")[0]
        raise SourceError(f"Cannot open {scheme}:// addresses. Pass the path of a SQLite file.")
    return SQLiteSource(Path(os.path.expanduser(location)), timeout)
