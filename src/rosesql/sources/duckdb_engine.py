"""Starts DuckDB with limits, and says what its errors mean."""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from rosesql.errors import QueryError, RefusedError, RoseSQLError, SourceError

MEMORY_LIMIT = "2GB"
_SPILL_LIMIT = "20GB"
_RESERVED_NAMES = frozenset({"main", "memory", "system", "temp"})


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def start(scratch: Path) -> DuckDBPyConnection:
    """An engine of its own, which fetches nothing, and spills to `scratch`."""
    engine = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch / "spill"),
            "max_temp_directory_size": _SPILL_LIMIT,
        }
    )
    engine.execute("SET enable_progress_bar = false")
    # Otherwise the day of a time with a zone would depend on the machine.
    engine.execute("SET GLOBAL TimeZone = 'UTC'")
    return engine


def start_writing(file: Path) -> DuckDBPyConnection:
    """An engine whose tables go to a new file. Working tables go to `scratch`, beside it."""
    engine = start(file.parent)
    engine.execute(f"ATTACH {quote_text(file.with_name('scratch.duckdb'))} AS scratch")
    engine.execute(f"ATTACH {quote_text(file)} AS kept; USE scratch")
    return engine


def start_reading(file: Path, scratch: Path) -> tuple[DuckDBPyConnection, str]:
    """An engine that can read this file and do nothing else, and its name for the file.

    The file is attached: opened directly, it would share one engine, with its settings and its
    idea of the contents, with every other connection of this process.
    """
    # Views may use the name that DuckDB gives the file by itself.
    name = file.name.lstrip(".").partition(".")[0]
    name += "_db" if name.lower() in _RESERVED_NAMES else ""
    engine = start(scratch)
    try:
        engine.execute(f"ATTACH {quote_text(file)} AS {quote_name(name)} (TYPE duckdb, READ_ONLY)")
        engine.execute(f"USE {quote_name(name)}; DETACH memory")
        engine.execute("SET enable_external_access = false; SET lock_configuration = true")
    except duckdb.Error:
        engine.close()
        raise
    return engine, name


def reason(error: Exception) -> str:
    """The message on one line, without the excerpt of the query."""
    gist = str(error).partition("\n\n")[0]
    return " ".join(gist.split()).partition(" Error: ")[2].rstrip(".")[:300] or gist[:300]


def explain(error: duckdb.Error, name: str) -> RoseSQLError:
    match error:
        case duckdb.PermissionException():
            return RefusedError("rosesql reads only this database, not files. Name its tables.")
        case duckdb.OutOfMemoryException():
            return QueryError(f"The query needs more than {MEMORY_LIMIT} of memory. Narrow it.")
        case duckdb.IOException() if "lock" in str(error).lower().split():
            return SourceError(f"{name} is locked by another program. Close it there first.")
        case duckdb.IOException() | duckdb.SerializationException() | duckdb.FatalException():
            return SourceError(f"{name} cannot be read: {reason(error)}. Check the file.")
        case _:
            return QueryError(f"DuckDB rejected the query: {reason(error)}.")
