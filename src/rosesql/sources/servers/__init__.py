"""Database servers, through SQLAlchemy's URLs and drivers. Importing this needs neither."""

from typing import TYPE_CHECKING

from sqlglot import Dialect

from rosesql.errors import SourceError
from rosesql.extras import require
from rosesql.sources.base import Source
from rosesql.sources.servers.adapter import Adapter
from rosesql.sources.servers.mysql import MySQL
from rosesql.sources.servers.postgres import Postgres
from rosesql.sources.servers.trino import Trino

if TYPE_CHECKING:
    from sqlalchemy import Engine

_OWN: dict[str, tuple[type[Adapter], str, str, str]] = {
    # The adapter, SQLAlchemy's name for the driver, its module, and the extra that brings it.
    "postgresql": (Postgres, "postgresql+psycopg", "psycopg", "postgres"),
    "postgres": (Postgres, "postgresql+psycopg", "psycopg", "postgres"),
    "mysql": (MySQL, "mysql+pymysql", "pymysql", "mysql"),
    "mariadb": (MySQL, "mysql+pymysql", "pymysql", "mysql"),
    "trino": (Trino, "trino", "trino", "trino"),
}
_SQLGLOT_NAMES = {"mssql": "tsql", "awsathena": "athena", "clickhousedb": "clickhouse"}


def open_server(backend: str, target: "str | Engine", timeout: float) -> Source:
    purpose = f"Opening {backend}://"
    driver = None
    if backend in _OWN:
        kind, own_driver, module, extra = _OWN[backend]
        if isinstance(target, str) and target.lower().startswith(
            (f"{backend}://", f"{own_driver}://")
        ):
            require(module, extra, purpose)
            driver = own_driver
        require("sqlalchemy", extra, purpose)
        adapter = kind()
    else:
        dialect = _SQLGLOT_NAMES.get(backend, backend)
        if Dialect.get(dialect) is None:
            raise SourceError(
                f"Cannot open {backend}:// addresses, because their SQL cannot be checked. "
                "Install a plugin for it, or export the tables to files."
            )
        require("sqlalchemy", "sqlalchemy", purpose)
        from rosesql.sources.servers.reflecting import Reflecting

        adapter = Reflecting(dialect)
    from rosesql.sources.servers.address import Address
    from rosesql.sources.servers.source import ServerSource

    return ServerSource(Address(target, driver), adapter, timeout)
