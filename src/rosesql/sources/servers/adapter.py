"""What differs from one kind of server to the next. The defaults need only the DB-API."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from rosesql.errors import SourceError
from rosesql.sources.servers.listing import Listing

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

    from rosesql.sources.servers.address import Address

FETCH_ROWS = 2_000
Row = Sequence[Any]


class Failure(Enum):
    REJECTED = auto()
    WROTE = auto()
    TIMED_OUT = auto()
    LOST = auto()


class Link:
    """One connection, with the query that is open on it."""

    def __init__(self, address: "Address") -> None:
        self.address = address
        self.connection = address.connect()
        self.cursor: Any = None
        self.state: dict[str, Any] = {}
        """For the adapter to remember things about this connection."""

    def execute(self, sql: str, *parameters: object) -> list[Row]:
        """For rosesql's own statements, which pass no guard."""
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(sql, *([parameters] if parameters else []))
            return list(cursor.fetchall()) if cursor.description else []


class Adapter(ABC):
    dialect: str

    def create_engine(self, url: "URL", **connect_args: object) -> "Engine":
        from sqlalchemy import NullPool, create_engine

        return create_engine(url, poolclass=NullPool, connect_args=connect_args)

    @abstractmethod
    def prepare(self, link: Link) -> None:
        """Once for each connection."""

    @abstractmethod
    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        """Turn on the server's read-only mode and its deadline."""

    def unsafe_functions(self, link: Link, called: set[str], query: exp.Expr) -> list[str]:
        """Those of the query that, by the server's own records, may have effects."""
        return []

    def start(self, link: Link, sql: str, wanted: int | None) -> Iterator[Row]:
        """Leaves `link.cursor` describing the rows. No more than `wanted` of them will be read."""
        link.cursor = link.connection.cursor()
        link.cursor.execute(sql)
        return fetched(link.cursor, wanted)

    def end(self, link: Link) -> None:
        if link.cursor is not None:
            link.cursor.close()

    @abstractmethod
    def interrupt(self, link: Link) -> None:
        """From another thread."""

    @abstractmethod
    def explain(self, link: Link, error: Exception) -> tuple[Failure, str]:
        """What kind of failure it is, and the server's words for it."""

    @abstractmethod
    def listing(self, link: Link) -> Listing: ...

    @abstractmethod
    def view_definitions(self, link: Link) -> list[Row]:
        """Rows of schema, name and SQL."""

    def functions(self, link: Link) -> list[Row]:
        """The name and the body of each function that users have stored."""
        return []

    def notes(self, link: Link) -> tuple[str, ...]:
        return ()

    def fingerprint(self, link: Link) -> str | None:
        return None


def fetched(cursor: Any, wanted: int | None) -> Iterator[Row]:
    while rows := cursor.fetchmany(min(wanted or FETCH_ROWS, FETCH_ROWS)):
        yield from rows


def unsupported(engine: str) -> SourceError:
    return SourceError(
        f"Cannot open {engine}: rosesql does not write that engine's SQL. Reach it through Trino, "
        "export its tables to files, or install a plugin for it."
    )


def powerful_account(power: str) -> tuple[str, ...]:
    return (f"This account {power}. An account that can only read is safer.",)
