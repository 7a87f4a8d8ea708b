from contextlib import ExitStack, closing

import pytest

from rosesql.sources import open_source


@pytest.fixture
def opened():
    """Opens sources, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda target, timeout=30: stack.enter_context(closing(open_source(target, timeout)))


@pytest.fixture
def pets(make_database):
    return make_database(
        "CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT);"
        "INSERT INTO pets (name) VALUES ('Rex'), ('Tom'), ('Kit');"
    )
