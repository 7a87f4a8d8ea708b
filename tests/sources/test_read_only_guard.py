import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosesql.errors import RefusedError, RoseSQLError, StateError
from rosesql.sources import sqlite
from rosesql.sources.guard import check_read_only
from rosesql.state.parsing import parse_statements

WRITES = [
    "DELETE FROM pets",
    "UPDATE pets SET name = 'x' RETURNING id",
    "INSERT INTO pets (name) VALUES ('x')",
    "REPLACE INTO pets VALUES (1, 'x')",
    "WITH old AS (SELECT 1) DELETE FROM pets",
    "DROP TABLE pets",
    "ALTER TABLE pets ADD age",
    "CREATE TEMP TABLE copy AS SELECT * FROM pets",
    "PRAGMA query_only = OFF",
    "PRAGMA journal_mode = WAL",
    "ATTACH 'other.sqlite' AS other",
    "VACUUM INTO 'copy.sqlite'",
    "BEGIN EXCLUSIVE",
    "ANALYZE",
    "SELECT 1; DELETE FROM pets",
    "SELECT load_extension('absent')",
]
OTHER_REFUSALS = [
    "SELECT 1; SELECT 2",
    "; ; DETACH main",
    "WITH gone AS (DELETE FROM pets RETURNING *) SELECT * FROM gone",
    "SELECT * INTO copy FROM pets",
    "SELECT \"LOAD_EXTENSION\"('absent')",
    "SELECT (SELECT writefile('out', name) FROM pets)",
    "SELECT * FROM pragma_optimize",
    "EXPLAIN DELETE FROM pets",
]
padding = st.lists(st.sampled_from([" ", "\n", "\t", ";", "/* SELECT */", "-- SELECT\n"])).map(
    "".join
)


@pytest.fixture
def folder(pets, monkeypatch):
    monkeypatch.chdir(pets.parent)
    return lambda: {path.name: path.read_bytes() for path in pets.parent.iterdir()}


@pytest.mark.parametrize("sql", WRITES + OTHER_REFUSALS)
def test_anything_but_reading_is_refused(sql, pets, opened, folder):
    before = folder()
    with pytest.raises(RefusedError):
        opened(pets).run(sql, 10)
    assert folder() == before


@pytest.mark.parametrize("sql", WRITES)
def test_sqlite_refuses_what_the_parser_might_miss(sql, pets, opened, folder, monkeypatch):
    harmless = parse_statements("SELECT 1", "sqlite")[0]
    monkeypatch.setattr(sqlite, "check_read_only", lambda *_: harmless)
    before = folder()
    with pytest.raises(RoseSQLError):
        opened(pets).run(sql, 10)
    assert folder() == before


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT 'a; DROP TABLE pets' AS \"delete\"; -- UPDATE", "a; DROP TABLE pets"),
        ("/* DELETE */ SELECT replace(name, 'R', 'T') FROM pets", "Tex"),
        ("VALUES (7)", 7),
        ("SELECT SUM(value) FROM json_each('[1, 2]')", 3),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT 2 FROM n) SELECT MAX(i) FROM n", 2),
        ("SELECT name FROM sqlite_master", "pets"),
    ],
)
def test_reading_that_only_looks_like_more_is_run(sql, value, pets, opened):
    assert opened(pets).run(sql, 1).rows == [[value]]


@given(padding, st.sampled_from(WRITES), padding, st.sampled_from([str.lower, str.swapcase, str]))
def test_no_padding_or_case_hides_a_write(before, sql, after, recase):
    with pytest.raises(RefusedError):
        check_read_only(before + recase(sql) + after, "sqlite")


@given(st.text().filter(lambda text: "\0" not in text) | st.sampled_from(WRITES))
def test_no_text_is_taken_for_a_write(text):
    quoted = text.replace("'", "''")
    assert check_read_only(f"SELECT '{quoted}'", "sqlite").selects[0].name == text


@pytest.mark.parametrize(
    "sql", ["", " ; ", "SELECT 'open", "SELECT 1\0; DROP TABLE pets", "\udc80"]
)
def test_what_cannot_be_parsed_is_not_run(sql):
    with pytest.raises(StateError):
        check_read_only(sql, "sqlite")
