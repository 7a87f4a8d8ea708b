import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rosesql.sources.sqlite_schema import read_catalog


@pytest.fixture(scope="session")
def firm():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(Path(__file__).with_name("firm.sql").read_text(encoding="utf-8"))
        yield connection


@pytest.fixture(scope="session")
def firm_catalog(firm):
    return read_catalog(firm)
