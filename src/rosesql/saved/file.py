"""The SQLite file that holds every saved conversation, and its migrations."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock

from rosesql.errors import InputError, SourceError
from rosesql.home import home, unwritable

_APPLICATION_ID = int.from_bytes(b"Rose")
_SECONDS_TO_WAIT = 30


def _to_format_1(connection: sqlite3.Connection) -> None:
    for statement in (
        "CREATE TABLE databases (location TEXT PRIMARY KEY, outline TEXT NOT NULL)",
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY, owner TEXT NOT NULL, location TEXT NOT NULL, title TEXT NOT NULL,
            created TEXT NOT NULL, updated TEXT NOT NULL, clarify INTEGER NOT NULL, today TEXT)""",
        """CREATE TABLE turns (
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            number INTEGER NOT NULL, record TEXT NOT NULL, PRIMARY KEY (conversation, number))""",
        """CREATE TABLE pieces (
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            digest TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (conversation, digest))""",
        f"PRAGMA application_id = {_APPLICATION_ID}",
    ):
        connection.execute(statement)


# Only ever appended to. A file's version is the number of these that it has been through.
MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = (_to_format_1,)


class StoreFile:
    def __init__(self) -> None:
        self.path = home() / "conversations.sqlite"
        self._lock = threading.Lock()
        try:
            if not self.path.exists():
                # SQLite gives its log files the rights of this one.
                self.path.touch(mode=0o600)
            # SQLite does not wait for another process while it changes the journal's mode.
            with FileLock(self.path.with_suffix(".lock"), mode=0o600), self._plain_errors():
                self._open()
        except OSError as error:
            raise unwritable(self.path.parent) from error

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._plain_errors(), self._connection as connection:
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            self._version()  # A newer rosesql may have migrated the file meanwhile.
            yield connection

    def empty_log(self) -> None:
        """The write-ahead log holds the pages as they were, with whatever has been deleted."""
        with self._lock, self._plain_errors():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def damaged(self) -> SourceError:
        return SourceError(
            f"{self.path} is damaged, or does not hold rosesql's conversations. It was left as "
            "it is. Restore it from a backup, or move it away to start afresh."
        )

    def _open(self) -> None:
        self._connection = connection = sqlite3.connect(
            self.path, _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
        )
        try:
            version = self._version()
            for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("PRAGMA secure_delete=1")
            for number, migrate in enumerate(MIGRATIONS[version:], start=version + 1):
                with self.transaction(writes=True):
                    migrate(connection)
                    connection.execute(f"PRAGMA user_version = {number}")
        except BaseException:
            connection.close()
            raise

    def _version(self) -> int:
        [(version, application, has_tables)] = self._connection.execute(
            "SELECT *, EXISTS (SELECT 1 FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        )
        if (version or has_tables) and (application != _APPLICATION_ID or version < 1):
            raise self.damaged()
        if version > len(MIGRATIONS):
            raise SourceError(
                f"{self.path} has format {version}, and this rosesql reads up to format "
                f"{len(MIGRATIONS)}. It was left as it is. Upgrade rosesql."
            )
        return int(version)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise InputError("The saved conversations were closed. Open them again.") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise self.damaged() from error
            raise SourceError(
                f"Cannot use {self.path} ({error}). Put that right, or set ROSESQL_HOME."
            ) from error
