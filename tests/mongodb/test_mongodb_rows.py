import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mongo_twins import assert_same_rows, mongodb

from rosesql.errors import InexpressibleError
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Field,
    Negation,
    Ordering,
    Rate,
    Reachable,
    Running,
    Share,
    Shown,
    Source,
    Value,
)
from rosesql.state.render import render

CASES = tomllib.loads(Path(__file__).with_name("same_rows.toml").read_text(encoding="utf-8"))
DECLINED = {
    "SELECT name FROM people GROUP BY age": "several values in one group",
    "SELECT name, MIN(age) FROM people WHERE age = 25": "several values in one group",
    "SELECT DISTINCT age FROM people ORDER BY pay": "several values in one group",
    "SELECT (SELECT age FROM people)": "several values for one",
    "SELECT DATE(age) FROM people": "used as a date",
    "SELECT (pay * 1e20) || '' FROM people": "very large",
    "SELECT 1 FROM people FULL JOIN teams ON 1": "FULL JOIN",
    "SELECT PRINTF('%d', age) FROM people": "PRINTF",
    "SELECT GROUP_CONCAT(name) FROM people": "GROUP_CONCAT",
    "SELECT name FROM people ORDER BY name COLLATE NOCASE": "COLLATE",
    "SELECT RANDOM() FROM people": "RANDOM",
    "SELECT id FROM people WHERE name LIKE code": "LIKE",
    "SELECT NTILE(2) OVER (ORDER BY id) FROM people": "NTILE",
    f"SELECT {'NULLIF(' * 25}age{', id)' * 25} FROM people": "nests this deeply",
    "SELECT rowid FROM people": "rowid",
    "WITH RECURSIVE n(x) AS (SELECT 1 UNION SELECT x FROM n) SELECT x FROM n": "recursive",
}

PEOPLE = (Source("people", "people"),)
ID, AGE, HIRED, TEAM = (Field("people", name) for name in ("id", "age", "hired", "team_id"))
PAY = Aggregate("sum", Field("people", "pay"))
MONTH = Bucket(HIRED, "month")


def by(*groups, figure=PAY, **more):
    return Block(tuple(map(Shown, (*groups, figure))), PEOPLE, groups=groups, **more)


def reached(origin, edges="people", start="boss_id", end="id"):
    origins = Block((Shown(ID),), PEOPLE, (Comparison(ID, "in", tuple(map(Value, origin))),))
    path = Reachable(
        Field("people", "boss_id" if end == "level" else "id"), edges, start, end, origins
    )
    return Block((Shown(ID), Shown(path), Shown(Negation(path))), PEOPLE)


STATES = {
    **{grain: by(Bucket(HIRED, grain)) for grain in "day week quarter year weekday".split()},
    **{
        f"change by {grain}": by(over := Bucket(HIRED, grain), figure=Change(PAY, over, 2, True))
        for grain in "day week month quarter year".split()
    },
    "median": by(TEAM, figure=Aggregate("median", AGE)),
    "share": by(TEAM, AGE, figure=Share(PAY, (TEAM,))),
    "running": by(TEAM, MONTH, figure=Running(PAY, MONTH)),
    "change by row": by(AGE, figure=Change(PAY, AGE)),
    "rate": by(TEAM, figure=Rate(Aggregate("count"), Comparison(AGE, ">", (Value(30),)))),
    "top within": by(TEAM, AGE, order=(Ordering(PAY, True),), limit=1, limit_within=(TEAM,)),
    "empty periods": by(MONTH, empty_periods=("2024-02", "2024-04")),
    "below": reached([1]),
    "above": reached([4, 3], start="id", end="boss_id"),
    "a cycle": reached([5]),
    "from nowhere": reached([99]),
    "along an array": reached([6], "person_skills", "person_id", "level"),
    "against an array": reached([1], "person_skills", "level", "person_id"),
}


@pytest.mark.parametrize("sql", [sql for group in CASES.values() for sql in group])
def test_a_query_gives_the_rows_that_sqlite_gives(sql):
    assert_same_rows(sql)


@pytest.mark.parametrize("name", STATES)
def test_an_operation_gives_the_rows_that_sqlite_gives(name):
    assert_same_rows(render(STATES[name], "sqlite"), in_order=False)


@pytest.mark.parametrize("sql", DECLINED)
def test_what_cannot_be_exact_is_declined_by_name(sql):
    with pytest.raises(InexpressibleError, match=DECLINED[sql]):
        mongodb().run(sql, 100)


def test_a_simple_query_reads_as_one_would_write_it():
    sql = "SELECT name FROM people WHERE hired >= '2024-03-01' AND active ORDER BY age DESC LIMIT 3"
    assert mongodb().native_query(sql) == (
        "mongodb",
        """db.people.aggregate([
  {"$match": {"hired": {"$gte": ISODate("2024-03-01T00:00:00Z")}, "active": true}},
  {"$sort": {"age": -1}},
  {"$limit": 3},
  {"$project": {"_id": 0, "name": "$name"}}
])""",
    )


def test_a_document_and_its_array_are_joined_without_a_lookup():
    sql = "SELECT p.name, s.name FROM person_skills s JOIN people p ON s.person_id = p.id"
    assert "$lookup" not in mongodb().native_query(sql)[1]


def shaped(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates.split(";")), *parts)


LEAVES = "p.age p.pay p.name p.code p.mixed p.active p.boss_id q.age q.code q.pay q.mixed".split()
LEAVES += "NULL 0 2 25 2.5 '7' '25' 'Ada' '' '$age'".split()
TEMPLATES = (
    "({} + {});({} * {});({} / {});({} || {});COALESCE({}, {});NULLIF({}, {});LENGTH({});"
    "CAST({} AS INTEGER);CAST({} AS REAL);LOWER({});CASE WHEN {} THEN {} ELSE {} END;({} = {});"
    "({} != {});({} < {});({} >= {});({} IS {});({} IN ({}, {}));({} NOT IN ({}, 25));(NOT {});"
    "({} BETWEEN {} AND {});({} AND {});({} OR {});({} LIKE '%5');({} IN (SELECT age FROM people))"
)
VALUES = st.recursive(st.sampled_from(LEAVES), lambda v: shaped(TEMPLATES, v, v, v), max_leaves=9)
FROM = shaped(
    "people p JOIN people q ON q.id = p.boss_id;"
    "people p LEFT JOIN people q ON q.age = p.age AND {}",
    VALUES,
)
QUERIES = shaped(
    "SELECT p.id, {1} FROM {0} WHERE {2};SELECT DISTINCT {1} FROM {0} WHERE NOT {2};"
    "SELECT COUNT({1}), SUM({1}), MIN({2}) FROM {0} GROUP BY p.team_id;"
    "SELECT {1} AS k, COUNT(*), AVG({2}) FROM {0} GROUP BY k;"
    "SELECT {1} FROM {0} EXCEPT SELECT {2} FROM {0};"
    "SELECT id, (SELECT MAX(q.id) FROM people q WHERE {1} OR {2}) FROM people p",
    FROM,
    VALUES,
    VALUES,
)


@settings(max_examples=300)
@given(QUERIES)
def test_random_queries_give_the_rows_that_sqlite_gives(sql):
    assert_same_rows(sql)
