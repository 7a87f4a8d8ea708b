"""Database servers, through SQLAlchemy's URLs and drivers. Importing this needs neither."""

from typing import TYPE_CHECKING

from rosesql.extras import require
from rosesql.sources.base import Source
from rosesql.sources.servers.adapter import Adapter, unsupported
from rosesql.sources.servers.mysql import MySQL
from rosesql.sources.servers.postgres import Postgres
from rosesql.sources.servers.trino import Trino

if TYPE_CHECKING:
    from sqlalchemy import Engine

_SERVERS: dict[str, tuple[type[Adapter], str, str, str]] = {
    # The adapter, SQLAlchemy's name for the driver, its module, and the extra that brings it.
    "postgresql": (Postgres, "postgresql+psycopg", "psycopg", "postgres"),
    "postgres": (Postgres, "postgresql+psycopg", "psycopg", "postgres"),
    "mysql": (MySQL, "mysql+pymysql", "pymysql", "mysql"),
    "mariadb": (MySQL, "mysql+pymysql", "pymysql", "mysql"),
    "trino": (Trino, "trino", "trino", "trino"),
}


def open_server(backend: str, target: "str | Engine", timeout: float) -> Source:
    if backend not in _SERVERS:
        raise unsupported(f"{backend}:// addresses")
    kind, own_driver, module, extra = _SERVERS[backend]
    purpose, driver = f"Opening {backend}://", None
    if isinstance(target, str) and target.lower().startswith((f"{backend}://", f"{own_driver}://")):
        require(module, extra, purpose)
        driver = own_driver
    require("sqlalchemy", extra, purpose)
    from rosesql.sources.servers.address import Address
    from rosesql.sources.servers.source import ServerSource

    adapter = kind()
    return ServerSource(Address(target, driver, adapter.create_engine), adapter, timeout)
