"""Paths give the same rows on every engine, however long they are and wherever they loop."""

import json
import sqlite3
from contextlib import closing

import pytest
from five_engines import copy_of
from scratch import ALL_ENGINES
from scripted import ScriptedModel

import rosesql
from rosesql.state.describe import describe
from rosesql.state.lift import lift
from rosesql.state.query import (
    Block,
    Comparison,
    Field,
    Negation,
    Ordering,
    Reachable,
    Shown,
    Source,
    Value,
)
from rosesql.state.render import render
from rosesql.state.roles import from_json, state_of_sql, to_json

# Longer than the 1,000 steps at which MariaDB stops by default.
CHAIN = range(100, 1301)
BOSSES = {1: None, 2: 1, 3: 2, 4: 2, 5: None, 6: 7, 7: 8, 8: 6, 9: 9, 100: None}
BOSSES |= {each: each - 1 for each in CHAIN[1:]}
LINKS = [(1, 2), (1, 2), (2, 3), (3, 1), (3, 4), (4, None), (None, 5), (5, 1)]
ID = Field("staff", "id")


def staff(*filters, **tail):
    return Block((Shown(ID),), (Source("staff", "staff"),), filters, **tail)


def one(key):
    return staff(Comparison(ID, "=", (Value(key),)))


def under(origins):
    return Reachable(ID, "staff", "boss_id", "id", origins)


def above(origins):
    return Reachable(ID, "staff", "id", "boss_id", origins)


def along(origins, start="source_id", end="target_id"):
    return Reachable(ID, "reached", start, end, origins)


CASES = {
    "down": (under(one(1)), {2, 3, 4}),
    "up": (above(one(4)), {1, 2}),
    "from a leaf": (under(one(3)), set()),
    "from nobody": (under(one(-1)), set()),
    "round a cycle": (under(one(6)), {6, 7, 8}),
    "round itself": (above(one(9)), {9}),
    "a long way down": (under(one(CHAIN[0])), set(CHAIN[1:])),
    "not above, past a missing boss": (Negation(above(one(4))), set(BOSSES) - {1, 2}),
    "along pairs": (along(one(1)), {1, 2, 3, 4}),
    "against pairs": (along(one(1), "target_id", "source_id"), {1, 2, 3, 5}),
    "from a limited list": (under(staff(order=(Ordering(ID),), limit=1)), {2, 3, 4}),
    "from another path": (under(staff(above(one(3)))), {2, 3, 4}),
}


@pytest.fixture(scope="module")
def original():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE staff (id INTEGER PRIMARY KEY, boss_id INTEGER)")
        # The name that the recursion would take for itself.
        connection.execute("CREATE TABLE reached (source_id INTEGER, target_id INTEGER)")
        connection.executemany("INSERT INTO staff VALUES (?, ?)", BOSSES.items())
        connection.executemany("INSERT INTO reached VALUES (?, ?)", LINKS)
        connection.commit()
        yield connection


@pytest.fixture(scope="module", params=ALL_ENGINES)
def loaded(request, original):
    with copy_of(original, request.param) as copy:
        yield copy


@pytest.fixture(scope="module")
def catalog(original):
    with copy_of(original, "sqlite") as copy:
        return copy.catalog


@pytest.mark.parametrize("case", CASES)
def test_every_engine_reaches_the_same_rows(loaded, case):
    condition, expected = CASES[case]
    assert sorted(key for (key,) in loaded.rows(staff(condition))) == sorted(expected)


def test_a_stored_path_runs_again_on_every_engine(loaded):
    with rosesql.connect(loaded.url, ScriptedModel()) as database:
        reply = database.conversation().use_state(to_json(state_of_sql(staff(under(one(1))))))
    assert sorted(reply.rows) == [[2], [3], [4]], reply.message


@pytest.mark.parametrize("case", CASES)
def test_a_path_survives_sql_and_json(catalog, case):
    query = staff(CASES[case][0])
    assert lift(render(query, "sqlite"), catalog) == query
    assert from_json(json.loads(json.dumps(to_json(state_of_sql(query))))).query == query


@pytest.mark.parametrize(
    ("written", "edited"),
    [("UNION", "UNION ALL"), ("ON step.boss_id", "ON step.id"), ("WHERE NOT node", "WHERE node")],
)
def test_another_recursion_is_not_taken_for_a_path(catalog, written, edited):
    sql = render(staff(under(one(1))), "sqlite")
    assert written in sql
    assert isinstance(lift(sql.replace(written, edited), catalog).filters[0], Comparison)


@pytest.mark.parametrize(
    ("path", "reading"),
    [
        (under(one(1)), "boss, directly or not, is among ({})"),
        (above(one(1)), "the staff is, directly or not, the boss of ({})"),
        (along(one(1)), "directly or not, from ({}) as source to the staff as target"),
    ],
)
def test_the_reading_gives_the_direction(path, reading):
    assert reading.format("the id of staff where id is 1") in describe(staff(path))
