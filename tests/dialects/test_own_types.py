"""Types that SQLite lacks are compared and added by their values, not by their text."""

import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from scratch import scratch_database

from rosesql.sources import open_source
from rosesql.state.lift import Lifter

CASES = tomllib.loads(Path(__file__).with_name("own_types.toml").read_text())["cases"]


def answers(engine, type_, values, *queries):
    """The first column of each query, on a table that holds the values, numbered from 1."""
    rows = ", ".join(f"({n}, {value})" for n, value in enumerate(values, 1))
    with scratch_database(engine) as database:
        database.execute(f"CREATE TABLE t (n INTEGER, x {type_})", f"INSERT INTO t VALUES {rows}")
        with closing(open_source(database.url, 30)) as source:
            catalog = source.catalog()
            texts = (source.compile(Lifter(catalog, "sqlite").lift(q), catalog) for q in queries)
            return [[row[0] for row in source.run(text, 9).rows] for text in texts]


@pytest.mark.parametrize(
    ("engine", "case"),
    [pytest.param(e, case, id=f"{e} {case['type']}") for case in CASES for e in case["engines"]],
)
def test_values_are_ordered_and_added(engine, case):
    expected = {
        "SELECT n FROM t ORDER BY x": [1, 2, 3],
        f"SELECT n FROM t WHERE x = {case['middle']}": [2],
        f"SELECT n FROM t WHERE x > {case['middle']}": [3],
        f"SELECT n FROM t WHERE x < {case['middle']}": [1],
    }
    total = ["SELECT SUM(x) FROM t"] if "sum" in case else []
    found = answers(engine, case["type"], case["values"], *expected, *total)
    assert dict(zip(expected, found, strict=False)) == expected
    if total:
        assert float(found[-1][0]) == pytest.approx(case["sum"], abs=1e-6)


@pytest.mark.parametrize("engine", ["mysql", "mariadb", "postgres", "duckdb"])
def test_one_bit_is_a_flag(engine):
    type_, quote = ("BIT", "'{}'") if engine == "duckdb" else ("BIT(1)", "B'{}'")
    queries = ("SELECT n FROM t WHERE x = 1 ORDER BY n", "SELECT n FROM t WHERE x = 0")
    assert answers(engine, type_, map(quote.format, "101"), *queries) == [[1, 3], [2]]


@pytest.mark.parametrize("engine", ["postgres", "duckdb", "trino"])
def test_text_that_is_no_uuid_equals_none(engine):
    value = "UUID '1aaaaaaa-0000-0000-0000-000000000000'"
    assert answers(engine, "uuid", [value], "SELECT n FROM t WHERE x = 'other'") == [[]]


@pytest.mark.parametrize("engine", ["mysql", "mariadb"])
def test_a_difference_of_unsigned_numbers_may_be_negative(engine):
    assert answers(engine, "INT UNSIGNED", ["5"], "SELECT n - x FROM t") == [[-4]]


@pytest.mark.parametrize("engine", ["mysql", "mariadb"])
def test_a_long_joined_list_is_whole(engine):
    values = ["REPEAT('a', 900)"] * 3
    assert answers(engine, "TEXT", values, "SELECT LENGTH(GROUP_CONCAT(x)) FROM t") == [[2702]]
