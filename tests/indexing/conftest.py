from contextlib import closing

import pytest

from rosesql.indexing import study
from rosesql.sources import open_source


@pytest.fixture
def studied(make_database):
    def learn(script):
        with closing(open_source(make_database(script), timeout=30)) as source:
            return study(source)

    return learn
