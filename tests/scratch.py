"""An empty database on any engine, to set up with plain SQL and then open with rosesql."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from servers import connect, server_url

DIALECTS = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgres": "postgres",
    "mariadb": "mysql",
    "mysql": "mysql",
    "trino": "trino",
}
ALL_ENGINES = tuple(DIALECTS)
ENGINES = tuple(engine for engine in ALL_ENGINES if engine != "mysql")
"""One of each dialect."""


@dataclass(frozen=True)
class Scratch:
    engine: str
    name: str
    url: str
    """What `open_source` takes."""

    @property
    def dialect(self):
        return DIALECTS[self.engine]

    def execute(self, *statements):
        """Runs each with full rights, and gives the rows of the last.

        A DuckDB file must not be open in rosesql meanwhile.
        """
        rows = []
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
                has_rows = self.engine == "trino" or cursor.description
                rows = [list(row) for row in cursor.fetchall()] if has_rows else []
        return rows

    def connect(self):
        if self.engine == "sqlite":
            return sqlite3.connect(self.url, isolation_level=None)
        if self.engine == "duckdb":
            return pytest.importorskip("duckdb").connect(self.url)
        return connect(self.engine, self.url)


@contextmanager
def scratch_database(engine):
    name = f"scratch_{uuid4().hex[:12]}"
    if engine in ("sqlite", "duckdb"):
        with tempfile.TemporaryDirectory() as folder:
            yield Scratch(engine, name, str(Path(folder, f"{name}.{engine}")))
        return
    server = Scratch(engine, "", server_url(engine))
    kind, path, ending = {
        "postgres": ("DATABASE", name, "WITH (FORCE)"),
        "mariadb": ("DATABASE", name, ""),
        "mysql": ("DATABASE", name, ""),
        "trino": ("SCHEMA", f"memory/{name}", "CASCADE"),
    }[engine]
    server.execute(f"CREATE {kind} {name}")
    try:
        yield Scratch(engine, name, urlsplit(server.url)._replace(path=f"/{path}").geturl())
    finally:
        server.execute(f"DROP {kind} {name} {ending}")
