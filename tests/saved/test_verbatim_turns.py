"""SQL that does not lift is saved and guarded like any other turn."""

import json

import pytest
from saved_support import SHOP, act, opened, point

import rosesql
from rosesql.editing.given_sql import turn_of_sql
from rosesql.indexing import study
from rosesql.sources import open_source

PICKED = "SELECT name, {} FROM customers JOIN json_each('[1, 3]') ON value = customers.id"


@pytest.fixture
def hiding(tmp_path):
    (path := tmp_path / "hiding.glossary").write_text("hide customers.email\n")
    return path


def state_of(sql, dialect="sqlite"):
    source = {"name": "query", "verbatim": {"sql": sql, "dialect": dialect}}
    shown = [{"expression": {"kind": "star"}}]
    return {"version": 1, "query": {"kind": "block", "shown": shown, "sources": [source]}}


def test_it_is_saved_and_can_be_pointed_at(make_database):
    path = make_database(SHOP)
    with opened(path) as library:
        turn = act(chat := library.create(), "sql", sql=PICKED.format("customers.id"))
    with opened(path) as library:
        narrowed = point(library.open(chat.id), turn, 3)
    assert narrowed["rows"] == [["Bo O'Neil", 3]]
    assert narrowed["reading"] == "The name and id of your query where id is 3."


@pytest.mark.parametrize("shown", ["email", "customers.*"])
def test_a_saved_turn_does_not_show_what_is_hidden_later(make_database, hiding, shown):
    path = make_database(SHOP)
    with opened(path) as library:
        turn = act(chat := library.create(), "sql", sql=PICKED.format(shown))
        assert "ann@secret.example" in turn["rows"][0]
    with opened(path, glossary=hiding) as library:
        assert "secret" not in json.dumps(library.open(chat.id).turns()[0].to_dict())


@pytest.mark.parametrize(
    ("state", "says"),
    [
        (state_of(PICKED.format("email")), "hides"),
        (state_of(PICKED.format("customers.*")), "hides"),
        (state_of("DELETE FROM sales"), "one query"),
        (state_of("SELECT 1; SELECT 2"), "one query"),
        (state_of("SELECT 1) UNION SELECT (email"), "does not parse"),
        (state_of("SELECT load_extension('x')"), "does more than read"),
        (state_of("SELECT sql FROM sqlite_master"), "no table sqlite_master"),
        (state_of("SELECT ?"), "has a parameter"),
        (state_of("SELECT 1", "duckdb"), "dialect of duckdb"),
        (state_of("SELECT 1", "klingon"), "unknown dialect"),
    ],
)
def test_a_state_is_no_way_round_the_guard(make_database, hiding, state, says):
    with rosesql.connect(make_database(SHOP), glossary=hiding) as database:
        reply = database.conversation().use_state(state)
    assert reply.kind in ("error", "refused")
    assert says in reply.message


def test_it_waits_for_approval(make_database):
    asked = []
    with rosesql.connect(make_database(SHOP)) as database:
        reply = database.conversation(approve=asked.append).use_sql("VALUES (1)")
    assert (asked, reply.rows) == (["VALUES (1)"], [])


def test_a_mistyped_name_gets_a_suggestion(make_database):
    with rosesql.connect(make_database(SHOP)) as database:
        reply = database.conversation().use_sql("SELECT contry FROM customers")
    assert reply.message == "There is no column contry. Did you mean country?"


def test_names_given_with_as_stay_in_the_plan(make_database):
    source = open_source(make_database(SHOP), 30)
    sql = "SELECT country AS land, count(*) AS buyers FROM customers GROUP BY land"
    plan = turn_of_sql(sql, "", 0, study(source)).plan
    source.close()
    assert [item.label for item in plan.query.shown] == ["land", "buyers"]
