"""A graph gives SQLite's rows, or declines."""

import random
import re
import tomllib
from pathlib import Path

import pytest
from graph_checks import assert_same_rows
from random_queries import Queries

from rosesql.errors import InexpressibleError
from rosesql.state import query as state
from rosesql.state.query import Aggregate, Block, Bucket, Field, Ordering, Shown, Source
from rosesql.state.render import render

CASES = tomllib.loads(Path(__file__).with_name("same_rows.toml").read_text(encoding="utf-8"))
PLAYERS = (Source("player", "player"),)
ID, COACH, TEAM, PAY, AGE, SEEN = (
    Field("player", column) for column in ("id", "coach_id", "team_id", "pay", "age", "seen")
)
TOTAL, MONTH = Aggregate("sum", PAY), Bucket(SEEN, "month")


def by(groups, *figures, **rest):
    return Block(tuple(map(Shown, (*groups, *figures))), PLAYERS, groups=groups, **rest)


OPERATIONS = [
    *(by((Bucket(SEEN, grain),), TOTAL) for grain in state.Grain.__args__),
    *(
        by((Bucket(SEEN, grain),), state.Change(TOTAL, Bucket(SEEN, grain), steps, percent=True))
        for grain, steps in (("day", 1), ("week", 1), ("month", 2), ("quarter", 1), ("year", 1))
    ),
    by((TEAM,), state.Share(TOTAL), state.Ratio(TOTAL, Aggregate("sum", AGE))),
    by((TEAM, AGE), state.Share(TOTAL, (TEAM,))),
    by((TEAM,), state.Rate(Aggregate("count"), state.Comparison(AGE, ">", (state.Value(1),)))),
    by((MONTH, TEAM), state.Running(TOTAL, MONTH)),
    by((MONTH,), state.Running(TOTAL, MONTH), empty_periods=("2024-02", "2024-04")),
    by((MONTH,), TOTAL, empty_periods=tuple(f"{year}-01" for year in range(1960, 2000))),
    by((TEAM, ID), TOTAL, order=(Ordering(TOTAL, True),), limit=1, limit_within=(TEAM,)),
]


@pytest.mark.parametrize("sql", [sql for group in CASES["same"].values() for sql in group])
def test_a_query_gives_the_rows_of_sqlite(twins, sql):
    assert_same_rows(twins, sql)


@pytest.mark.parametrize("topic", ["filters", "text", "numbers", "dates"])
def test_no_value_is_left_over_from_an_earlier_row(twins, topic):
    """After a join the engine works row by row, and reuses its buffers."""
    for sql in CASES["same"][topic]:
        if sql.endswith("FROM player"):
            assert_same_rows(twins, f"{sql} WHERE coalesce(team_id, coach_id, 1) > 0")


@pytest.mark.parametrize(("sql", "words"), CASES["declined"].items())
def test_what_cannot_be_exact_is_declined_by_name(twins, sql, words):
    with pytest.raises(InexpressibleError, match=re.escape(words)):
        twins[1].run(sql, 100)


@pytest.mark.parametrize("query", OPERATIONS)
def test_an_operation_gives_the_rows_of_sqlite(twins, query):
    assert_same_rows(twins, render(query, "sqlite"))


@pytest.mark.parametrize("ends", [("coach_id", "id"), ("id", "coach_id")])
@pytest.mark.parametrize("origins", ["id = 1", "id = 4", "id > 4", "id = 0", "age IS NULL"])
def test_a_path_gives_the_rows_of_sqlite(twins, ends, origins):
    start = Block((Shown(ID),), PLAYERS, (state.Formula("_1 = 'origins'", (ID,), "sqlite"),))
    paths = [Shown(state.Reachable(node, "player", *ends, start)) for node in (ID, COACH)]
    sql = render(Block((Shown(ID), *paths), PLAYERS), "sqlite")
    assert_same_rows(twins, sql.replace("id = 'origins'", origins))


def test_a_median_is_declined_by_name(twins):
    with pytest.raises(InexpressibleError, match="a median"):
        twins[1].compile(by((TEAM,), Aggregate("median", AGE)), twins[1].catalog())


def test_random_queries_give_the_rows_of_sqlite_or_are_declined(twins):
    declined = 0
    for seed in range(100):
        try:
            assert_same_rows(twins, Queries(random.Random(seed)).query())
        except InexpressibleError:
            declined += 1
    assert declined < 10
