import tomllib
from pathlib import Path

import pytest
from five_engines import plain
from stub_readers import context_for, pipeline_on, verified

from rosesql.errors import StateError

CASES = tomllib.loads(Path(__file__).with_name("functions.toml").read_text("utf-8"))


def rows_of(sql):
    pipeline = pipeline_on(CASES["setup"])
    return verified(sql, context_for("Tell me", pipeline), pipeline).result.rows


@pytest.mark.parametrize("sql", CASES["rows"])
def test_it_gives_the_rows(sql):
    assert plain(rows_of(sql), False) == plain(CASES["rows"][sql], False)


@pytest.mark.parametrize("sql", CASES["errors"])
def test_a_mistake_says_what_to_write(sql):
    with pytest.raises(StateError, match=CASES["errors"][sql]):
        rows_of(sql)
