import time
from contextlib import closing

import pytest
from contract_cases import SERVERS

from rosesql.catalog.schema import ForeignKey, Holds
from rosesql.errors import QueryError, SourceError
from rosesql.indexing import study
from rosesql.sources import open_source

DESCRIBED = {
    "postgres": [
        "CREATE TYPE mood AS ENUM ('it''s, ok', 'bad')",
        "CREATE TABLE days (mood mood)",
        "COMMENT ON TABLE days IS 'A diary'",
        "COMMENT ON COLUMN days.mood IS 'At dusk'",
    ],
    "mysql": [
        "CREATE TABLE days (mood ENUM('it''s, ok', 'bad') COMMENT 'At dusk') COMMENT 'A diary'"
    ],
    "trino": ["CREATE TABLE days (mood VARCHAR COMMENT 'At dusk') COMMENT 'A diary'"],
}


def test_tables_views_and_what_columns_hold(shop, source):
    catalog = source.catalog()
    assert catalog.dialect == source.dialect == shop.dialect
    assert {t.name for t in catalog.tables if not t.is_view} == {"staff", "forms", "digits"}
    assert catalog["everyone"].is_view
    assert catalog["staff"].address == ()
    holds = [Holds.NUMBER, Holds.TEXT, Holds.TEXT, Holds.DATE]
    assert [column.holds for column in catalog["staff"].columns] == holds


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres", "mariadb", "mysql"])
def test_keys_keep_their_order(empty, opened):
    empty.execute(
        "CREATE TABLE seats (a INTEGER NOT NULL, b INTEGER NOT NULL, PRIMARY KEY (b, a))",
        "CREATE TABLE sales (x INTEGER, y INTEGER, FOREIGN KEY (y, x) REFERENCES seats (b, a))",
    )
    catalog = opened(empty.url).catalog()
    assert catalog["seats"].primary_key == ("b", "a")
    assert catalog.foreign_keys == (ForeignKey("sales", ("y", "x"), "seats", ("b", "a")),)
    assert [catalog[t].columns[0].nullable for t in ("seats", "sales")] == [False, True]


@pytest.mark.parametrize("engine", SERVERS)
def test_comments_and_enums(empty, opened):
    empty.execute(*DESCRIBED[empty.dialect])
    [days] = opened(empty.url).catalog().tables
    [mood] = days.columns
    assert (days.comment, mood.comment, mood.holds) == ("A diary", "At dusk", Holds.TEXT)
    assert mood.choices == (() if empty.engine == "trino" else ("it's, ok", "bad"))


@pytest.mark.parametrize("engine", ["postgres"])
def test_several_schemas(empty, opened):
    empty.execute(
        "CREATE SCHEMA hr",
        "CREATE TABLE staff (id int PRIMARY KEY, pay int)",
        "CREATE TABLE hr.staff (id int REFERENCES public.staff, pay int)",
        "CREATE TABLE hr_staff (id int)",
        "CREATE TABLE hr.leave (day date) PARTITION BY RANGE (day)",
        "CREATE TABLE hr.all_leave PARTITION OF hr.leave DEFAULT",
    )
    source = opened(empty.url)
    catalog = source.catalog()
    assert {table.name: table.address for table in catalog.tables} == {
        "public_staff": ("public", "staff"),
        "hr_staff_2": ("hr", "staff"),
        "hr_staff": (),
        "leave": ("hr", "leave"),
    }
    assert catalog.foreign_keys == (ForeignKey("hr_staff_2", ("id",), "public_staff", ("id",)),)
    source.hide([("hr_staff_2", "pay")])
    assert source.run("SELECT pay FROM public.staff", 1).rows == []
    with pytest.raises(QueryError, match="glossary hides"):
        source.run("SELECT pay FROM hr.staff", 1)


@pytest.mark.parametrize("engine", ["trino"])
def test_a_whole_trino_catalog(shop, opened):
    catalog = opened(shop.url.rpartition("/")[0]).catalog()
    assert (shop.name, "staff") in {table.address for table in catalog.tables}


@pytest.mark.parametrize("engine", ["postgres", "mariadb", "mysql", "trino"])
def test_a_database_without_tables(empty, opened):
    with pytest.raises(SourceError, match="no tables"):
        opened(empty.url).catalog()


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres", "mariadb", "mysql"])
def test_the_fingerprint_follows_rows_and_columns(empty):
    def fingerprint():
        with closing(open_source(empty.url, 30)) as source:
            return source.fingerprint()

    def settled(unlike=None):
        for _ in range(50):
            first = fingerprint()
            time.sleep(0.2)
            if first == fingerprint() != unlike:
                return first
        return unlike

    empty.execute("CREATE TABLE t (a INTEGER)", "INSERT INTO t VALUES (1)")
    seen = [settled()]
    for change in ("UPDATE t SET a = 2", "ALTER TABLE t RENAME COLUMN a TO b"):
        empty.execute(change)
        seen.append(settled(unlike=seen[-1]))
    assert len(set(seen) - {None}) == 3


@pytest.mark.parametrize("engine", ["postgres"])
def test_a_materialized_view_is_indexed_and_keeps_hidden_columns_hidden(empty, opened):
    empty.execute(
        "CREATE TABLE staff AS SELECT 'oslo' AS city, '123' AS ssn",
        "CREATE MATERIALIZED VIEW cities AS SELECT upper(city) AS name, ssn AS code FROM staff",
    )
    source = opened(empty.url)
    source.hide([("staff", "ssn")])
    knowledge = study(source)
    [name] = knowledge.catalog["cities"].columns
    assert list(knowledge.values.of(name)) == ["OSLO"]
