import pytest
from state_checks import assert_leaves_are_scalar, assert_same_rows, cases, through_json

from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.errors import StateError
from rosesql.state.describe import describe, describe_role
from rosesql.state.lift import lift
from rosesql.state.query import Field
from rosesql.state.render import render
from rosesql.state.roles import roles
from rosesql.state.tree import find

HELD = [sql for _, sql in cases("held.toml")]


@pytest.mark.parametrize("sql", HELD)
def test_a_held_query_keeps_its_rows(sql, firm, firm_catalog):
    query = lift(sql, firm_catalog)
    assert through_json(query) == query
    assert_same_rows(firm, sql, query)
    assert_leaves_are_scalar(query)
    assert describe(query).endswith(".")
    assert all(describe_role(role, query) for role in roles(query))


@pytest.mark.parametrize(("words", "sql"), cases("refused.toml"))
def test_any_other_is_refused_in_one_line(words, sql, firm_catalog):
    with pytest.raises(StateError) as refusal:
        lift(sql, firm_catalog)
    assert words in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "(" * 500 + "1" + ")" * 500,
        "SELECT " + "NOT " * 2000 + "1",
        " UNION ".join(["SELECT 1"] * 100),
        " UNION ".join(["SELECT 1"] * 2000),
        "SELECT '" + "x" * 200_000 + "'",
        "SELECT '\ud800'",
    ],
    ids=["brackets", "negations", "unions", "more unions", "long", "surrogate"],
)
def test_outlandish_sql_is_refused(sql, firm_catalog):
    with pytest.raises(StateError):
        lift(sql, firm_catalog)


def test_deep_and_wide_queries_within_the_limits_are_held(firm, firm_catalog):
    deep = "SELECT id FROM teams WHERE id IN (" * 10 + "SELECT 2" + ")" * 10
    wide = "SELECT id FROM teams WHERE " + " OR ".join(f"id = {n}" for n in range(3, 500))
    for sql in (deep, wide):
        assert_same_rows(firm, sql, lift(sql, firm_catalog))


def test_equal_queries_lift_to_one_state(firm_catalog):
    spellings = [
        "SELECT p.name FROM people p JOIN teams t ON p.team_id = t.id WHERE t.budget >= 5",
        "select X.NAME from PEOPLE x, Teams where (team_id = teams.id and budget > = 5);",
        "SELECT people.name FROM people JOIN teams ON team_id = teams.id AND budget >= 5",
    ]
    assert {render(lift(sql, firm_catalog), "sqlite") for sql in spellings} == {
        "SELECT people.name\nFROM people\nJOIN teams\n  ON people.team_id = teams.id\n"
        "WHERE teams.budget >= 5"
    }


def test_a_nested_source_never_hides_the_outer_one_that_is_meant(firm_catalog):
    query = lift(
        "SELECT 1 FROM (SELECT * FROM teams) "
        "WHERE EXISTS (SELECT 1 FROM (SELECT team_id FROM tasks) WHERE team_id = id)",
        firm_catalog,
    )
    condition = query.filters[0].query.filters[0]
    assert find(Field, condition) == [Field("result_2", "team_id"), Field("result", "id")]


@pytest.mark.parametrize("name", ["check", "index", "to", "values", "current_date", "a.b", "é"])
def test_a_name_is_quoted_where_it_must_be(name):
    catalog = Catalog((Table(name, (Column(name, name),)),))
    sql = f'SELECT "{name}" FROM "{name}"'
    assert render(lift(sql, catalog), "sqlite") == sql
