"""The same rows in SQLite and, with MongoDB's own types and arrays, in MongoDB."""

import sqlite3
from collections import Counter
from datetime import datetime
from decimal import Decimal
from functools import cache

from bson import Decimal128, ObjectId
from mongo_data import scratch, url_of

from rosesql.sources import open_source

N = None
A, B, C = ("6500000000000000000000" + end for end in ("0a", "0b", "0c"))
TEAMS = [(A, "Red", "Oslo"), (B, "Blue", N), (C, "Empty", "oslo")]
PEOPLE = [
    # id, name, team_id, boss_id, age, pay, code, mixed, hired, seen, active, fee
    (1, "Ada", A, N, 36, 10.5, "7", 5, "2024-01-31", "2024-01-31 08:30:00", 1, 19.99),
    (2, "bob", A, 1, 25, 2.5, "007", "n/a", "2024-03-01", "2023-12-31 23:59:59", 0, 0.1),
    (3, "Émile", B, 1, N, N, "12abc", 2.5, N, N, N, N),
    (4, "$name", B, 2, 25, -2.5, N, N, "2023-02-28", "2024-03-04 12:00:00", 1, 5.25),
    (5, N, N, 6, -7, 0.0, "", "", "2024-03-10", N, N, N),
    (6, "a.c (x)%", N, 5, 0, 100.0, "25", 25, "2024-12-29", "2024-03-01 00:00:01", 0, 19.99),
    (7, "Ada", N, N, N, N, N, N, N, N, N, N),
]
SKILLS = {1: [("sql", 3), ("go", N)], 2: [("sql", 1)], 3: [], 6: [(N, 2), ("c", 2), ("sql", 5)]}
SCHEMA = """
CREATE TABLE teams (id TEXT, name TEXT, address_city TEXT);
CREATE TABLE people (id INTEGER, name TEXT, team_id TEXT, boss_id INTEGER, age INTEGER, pay REAL,
    code TEXT, mixed NUMERIC, hired TEXT, seen TEXT, active INTEGER, fee REAL);
CREATE TABLE person_skills (person_id INTEGER, name TEXT, level INTEGER, position INTEGER);
CREATE TABLE nothing_yet (id TEXT);
"""
_COLUMNS = "_id name team_id boss_id age pay code mixed hired seen active fee".split()
_NATIVE = {
    "team_id": ObjectId,
    "hired": datetime.fromisoformat,
    "seen": datetime.fromisoformat,
    "active": bool,
    "fee": lambda fee: Decimal128(str(fee)),
}


@cache
def sqlite():
    connection = sqlite3.connect(":memory:")
    connection.executescript(SCHEMA)
    skills = [(id_, *skill, at) for id_, own in SKILLS.items() for at, skill in enumerate(own)]
    for table, rows in {"teams": TEAMS, "people": PEOPLE, "person_skills": skills}.items():
        connection.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    return connection


@cache
def mongodb():
    teams = [
        {"_id": ObjectId(id_), "name": name} | ({"address": {"city": city}} if city else {})
        for id_, name, city in TEAMS
    ]
    people = list(map(_person, PEOPLE))
    return open_source(url_of(scratch(teams=teams, people=people, nothing_yet=[])), 30)


def _person(row):
    """A NULL is a null for odd ids, and a missing field for the others."""
    person = {
        name: N if cell is N else _NATIVE.get(name, lambda same: same)(cell)
        for name, cell in zip(_COLUMNS, row, strict=True)
        if cell is not N or row[0] % 2
    }
    if row[0] in SKILLS:
        person["skills"] = [{"name": name, "level": level} for name, level in SKILLS[row[0]]]
    return person


def assert_same_rows(sql, in_order=None):
    expected = _comparable(sqlite().execute(sql).fetchall())
    actual = _comparable(mongodb().run(sql, 10_000).rows)
    if in_order is None:
        in_order = "ORDER BY" in sql.rpartition(")")[2]
    assert (actual if in_order else Counter(actual)) == (
        expected if in_order else Counter(expected)
    )


def _comparable(rows):
    def plain(cell):
        if isinstance(cell, float | Decimal):
            return round(float(cell), 7)
        return str(cell) if isinstance(cell, datetime) else cell

    return [tuple(map(plain, row)) for row in rows]
