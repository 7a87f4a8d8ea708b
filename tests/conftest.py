import sqlite3
from contextlib import closing
from itertools import count

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ROSESQL_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("ROSESQL_MODEL", raising=False)
    monkeypatch.delenv("ROSESQL_API_KEY", raising=False)


@pytest.fixture
def make_database(tmp_path):
    """Builds a SQLite file from a script, and gives its path."""
    numbers = count()

    def make(script):
        path = tmp_path / f"data{next(numbers)}.sqlite"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
        return path

    return make


@pytest.fixture(scope="session")
def embedder():
    """Fetched, and the bank embedded, once: a test that starts rosesql anew finds both on disk."""
    from rosesql.models.embedder import load_embedder
    from rosesql.reading.question_index import bank_index

    bank_index(embedder := load_embedder())
    return embedder
