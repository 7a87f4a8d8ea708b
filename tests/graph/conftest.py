import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from graph_data import build, load

from rosesql.sources import open_source

FOLDER = Path(__file__).parent


@pytest.fixture(scope="session")
def twins(tmp_path_factory):
    """The same data in SQLite and in a graph."""
    folder = tmp_path_factory.mktemp("club")
    with closing(sqlite3.connect(folder / "club.sqlite")) as raw:
        raw.executescript((FOLDER / "club.sql").read_text(encoding="utf-8"))
        path = load(folder / "club.sqlite", folder, with_dates=True)
        with closing(open_source(path, 30)) as graph:
            yield raw, graph


@pytest.fixture(scope="session")
def social(tmp_path_factory):
    script = (FOLDER / "social.cypher").read_text(encoding="utf-8")
    return build(tmp_path_factory.mktemp("social") / "social.lbug", script)
