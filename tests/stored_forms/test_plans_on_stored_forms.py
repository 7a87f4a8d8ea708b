import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from finishing import finished
from five_engines import copy_of, plain
from scratch import ENGINES

from rosesql.editing.given_sql import turn_of_state
from rosesql.indexing import study
from rosesql.state.describe import describe
from rosesql.state.roles import state_of_sql, to_json

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "plans.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module", params=ENGINES)
def loaded(request):
    with closing(sqlite3.connect(":memory:")) as original:
        original.executescript((HERE / "stored_forms.sql").read_text(encoding="utf-8"))
        with copy_of(original, request.param) as copy:
            yield copy, study(copy.source)


def state_of(name, knowledge):
    case = CASES[name]
    earlier = state_of(case["after"], knowledge) if "after" in case else None
    return finished(case["plan"], knowledge, case.get("words", ""), earlier)


@pytest.mark.parametrize("name", CASES)
def test_a_clean_plan_gives_the_right_rows(loaded, name):
    (copy, knowledge), case = loaded, CASES[name]
    query = state_of(name, knowledge)
    assert plain(copy.rows(query), False) == plain(case["rows"], False)
    assert describe(query) == case.get("reading", describe(query))
    if copy.engine == "sqlite":
        assert case.get("sql_has", "") in copy.source.compile(query, copy.catalog)
        again = finished(query, knowledge, case.get("words", ""), query)
        assert plain(copy.rows(again), False) == plain(case["rows"], False)
        assert turn_of_state(to_json(state_of_sql(query)), 0, knowledge).state.query == query
