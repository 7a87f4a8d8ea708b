"""Databases, behind the read-only guard."""

import os
import re
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING

from rosesql.errors import SourceError
from rosesql.sources.base import Source
from rosesql.sources.duckdb import open_duckdb
from rosesql.sources.files import is_data_file, open_files
from rosesql.sources.graph import is_graph, open_graph
from rosesql.sources.mongodb import open_mongodb
from rosesql.sources.reading_options import ReadingOptions
from rosesql.sources.servers import open_server
from rosesql.sources.sqlite import SQLiteSource
from rosesql.sources.sqlite_file import is_other_format

if TYPE_CHECKING:
    from sqlalchemy import Engine

_URL = re.compile(r"(?P<scheme>(?P<backend>[a-z][\w.-]*)(\+\w+)?)://(?P<rest>.*)", re.I | re.S)
_GARBLED_ADDRESS = re.compile(r"://|:[^\\]*@|(password|pwd)\s*=", re.I)
_FILE_ENGINES = {"sqlite": SQLiteSource, "duckdb": open_duckdb}


def open_source(
    target: "str | Path | Engine", timeout: float, reading: ReadingOptions | None = None
) -> Source:
    if not isinstance(target, str | os.PathLike):
        return _open_engine(target, timeout)
    location = os.fspath(target)
    url = _URL.fullmatch(location)
    if url is None:
        return _open_path(location, timeout, reading)
    backend = url["backend"].lower()
    if backend in _FILE_ENGINES:
        if not url["rest"].startswith("/"):
            raise SourceError(f"That address names no file. Write {backend}:///PATH.")
        return _FILE_ENGINES[backend](Path(os.path.expanduser(url["rest"][1:])), timeout)
    for plugin in entry_points(group="rosesql.sources", name=url["scheme"].lower()):
        try:
            opener = plugin.load()
        except Exception as error:
            raise SourceError(
                f"The plugin for {plugin.name}:// does not load ({error}). Install it again."
            ) from error
        source: Source = opener(location, timeout)
        return source
    if backend == "mongodb":
        return open_mongodb(location, timeout)
    return open_server(backend, location, timeout)


def _open_engine(engine: "Engine", timeout: float) -> Source:
    if not hasattr(engine, "pool") or hasattr(engine, "sync_engine"):
        kind = type(engine).__name__
        raise SourceError(f"Cannot open a {kind}. Pass a path, a URL or an SQLAlchemy Engine.")
    backend = engine.url.get_backend_name()
    if backend not in _FILE_ENGINES:
        return open_server(backend, engine, timeout)
    if not engine.url.database or engine.url.database == ":memory:":
        raise SourceError("A database in memory cannot be opened read-only. Save it to a file.")
    return _FILE_ENGINES[backend](Path(engine.url.database), timeout)


def _open_path(location: str, timeout: float, reading: ReadingOptions | None) -> Source:
    path = Path(os.path.expanduser(location))
    if _GARBLED_ADDRESS.search(location) and not os.path.exists(path):
        # It is not repeated, because it may hold a password.
        raise SourceError(
            "That is neither a file nor a URL. Check the path, or write scheme://user@host/database."
        )
    if is_data_file(path):
        return open_files(path, timeout, reading or ReadingOptions())
    if is_graph(path):
        return open_graph(path, timeout)
    if _is_duckdb(path):
        return open_duckdb(path, timeout)
    return SQLiteSource(path, timeout)


def _is_duckdb(path: Path) -> bool:
    try:
        if not path.is_file() or not is_other_format(path):
            return False
        with path.open("rb") as file:
            return file.read(12)[8:] == b"DUCK"
    except OSError:
        return False
