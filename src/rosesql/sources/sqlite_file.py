"""Connects to a SQLite file without writing to it or beside it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from rosesql.errors import SourceError

MAX_CELL_BYTES = 64 * 1024 * 1024
_LOCK_WAIT_SECONDS = 2.0

Stamp = tuple[int, int, int] | None
"""What changes when a resting WAL database is written; nothing where SQLite's locks apply."""


class SQLiteFile:
    """Even a reader leaves -wal and -shm files beside a WAL database that nobody else has open.

    Such a file is read as immutable instead, for as long as its `stamp` stays the same.
    """

    def __init__(self, path: Path) -> None:
        _check_file(path)
        self._path = path.resolve()
        self._uri = f"{self._path.as_uri()}?mode=ro"
        # Without locks, SQLite will not open a WAL database.
        self._uses_wal = _try_without_locks(self._uri) == sqlite3.SQLITE_CANTOPEN

    def stamp(self) -> Stamp:
        if not self._uses_wal or Path(f"{self._path}-wal").exists():
            return None
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def fingerprint(self) -> str:
        """Writes land in the file or in its log. A reader's log is empty, and is left out."""
        statuses = [self._path.stat()]
        with suppress(FileNotFoundError):
            statuses.append(Path(f"{self._path}-wal").stat())
        return " ".join(f"{s.st_ino}:{s.st_size}:{s.st_mtime_ns}" for s in statuses if s.st_size)

    def connect(self, stamp: Stamp) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._uri}&immutable=1" if stamp else self._uri,
            uri=True,
            timeout=_LOCK_WAIT_SECONDS,
            check_same_thread=False,
        )
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.execute("PRAGMA query_only = ON")
        return connection


def result_code(error: sqlite3.Error) -> int:
    """The primary result code, without the bits that extend it."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)) & 0xFF


def is_other_format(path: Path) -> bool:
    return _try_without_locks(f"{path.resolve().as_uri()}?mode=ro") == sqlite3.SQLITE_NOTADB


def _try_without_locks(uri: str) -> int:
    """Reading the header would be plainer, but closing the file drops this process's locks."""
    try:
        with closing(sqlite3.connect(f"{uri}&nolock=1", uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return result_code(error)
    return sqlite3.SQLITE_OK


def _check_file(path: Path) -> None:
    try:
        if path.is_dir():
            raise SourceError(f"{path} is a folder. Pass the SQLite file inside it.")
        if not path.is_file():
            raise SourceError(f"There is no database file at {path}. Check the path.")
        if path.stat().st_size == 0:
            raise SourceError(f"{path} is empty. Pass a database that holds data.")
    except OSError as error:
        raise SourceError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
