"""What SQLite does not have: schemas, enums, collations and other dialects' formulas."""

from contextlib import closing

import pytest
from scratch import scratch_database

from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.errors import StateError
from rosesql.sources import open_source
from rosesql.state.compiling import compile_query
from rosesql.state.lift import Lifter, lift
from rosesql.state.query import Block, Field, Shown, Source

KEYWORDS = {
    "postgres": "SELECT word FROM pg_get_keywords()",
    "duckdb": "SELECT keyword_name FROM duckdb_keywords()",
    "mariadb": "SELECT LOWER(word) FROM information_schema.keywords",
    "mysql": "SELECT LOWER(word) FROM information_schema.keywords",
}


def rows_of(database, *queries):
    with closing(open_source(database.url, 30)) as source:
        catalog = source.catalog()
        states = [lift(sql, catalog) for sql in queries]
        return [source.run(source.compile(state, catalog), 99).rows for state in states]


@pytest.mark.parametrize("engine", ["postgres", "duckdb"])
def test_two_schemas_may_have_a_table_of_one_name(engine):
    with scratch_database(engine) as database:
        for schema, number in (("north", 1), ("south", 2)):
            database.execute(
                f"CREATE SCHEMA {schema}", f"CREATE TABLE {schema}.orders AS SELECT {number} AS n"
            )
        both = "SELECT orders.n, s.n FROM north.orders, south.orders s"
        assert rows_of(database, both, "SELECT n FROM south_orders") == [[[1, 2]], [[2]]]
        with pytest.raises(StateError, match=r"no table west\.orders"):
            rows_of(database, "SELECT n FROM west.orders")


@pytest.mark.parametrize("engine", ["postgres", "duckdb", "mariadb"])
def test_an_enum_is_text(engine):
    values = "ENUM ('low', 'High')"
    with scratch_database(engine) as database:
        if engine != "mariadb":
            database.execute(f"CREATE TYPE grade AS {values}")
        database.execute(
            f"CREATE TABLE t (g {values if engine == 'mariadb' else 'grade'})",
            "INSERT INTO t VALUES ('low'), ('High')",
        )
        queries = ["SELECT DISTINCT g FROM t ORDER BY g", "SELECT g FROM t WHERE g = 'other'"]
        queries.append("SELECT g FROM t WHERE g ILIKE 'h%'")
        assert rows_of(database, *queries) == [[["High"], ["low"]], [], [["High"]]]


def test_equality_follows_the_columns_collation():
    with scratch_database("mariadb") as database:
        database.execute(
            "CREATE TABLE t (city TEXT COLLATE utf8mb4_general_ci)",
            "INSERT INTO t VALUES ('Oslo'), ('OSLO')",
        )
        assert rows_of(database, "SELECT COUNT(*) FROM t WHERE city = 'Oslo'") == [[[2]]]


@pytest.mark.parametrize("engine", KEYWORDS)
def test_every_keyword_can_name_a_column(engine):
    with scratch_database(engine) as database:
        words = sorted(
            {word for (word,) in database.execute(KEYWORDS[engine]) if word.isidentifier()}
        )
        quote = "`" if database.dialect == "mysql" else '"'
        columns = ", ".join(f"7 AS {quote}{word}{quote}" for word in words)
        database.execute(f"CREATE TABLE t AS SELECT {columns}")
        query = Block(tuple(Shown(Field("t", word)) for word in words), (Source("t", "t"),))
        with closing(open_source(database.url, 30)) as source:
            rows = source.run(source.compile(query, source.catalog()), 1).rows
    assert dict(zip(words, rows[0], strict=True)) == dict.fromkeys(words, 7)


def test_an_engines_own_like_keeps_its_meaning(shop):
    sql = "SELECT COUNT(*) FROM customers WHERE name LIKE 'ann%'"
    assert shop.rows(lift(sql, shop.catalog)) == shop.source.run(sql, 1).rows == [[0]]


def test_columns_are_headed_as_in_sqlite(shop):
    query = lift("SELECT name, COUNT(*), MAX(id) AS Last FROM products GROUP BY name", shop.catalog)
    result = shop.source.run(shop.source.compile(query, shop.catalog), 1)
    assert result.columns == ["name", "COUNT(*)", "Last"]


@pytest.mark.parametrize(
    ("written_in", "compiled_for", "sql", "message"),
    [
        ("sqlite", "postgres", "SELECT printf('%d', n) FROM t", "PRINTF has no exact form"),
        ("sqlite", "trino", "SELECT date(day, 'utc') FROM t", "modifier 'utc'"),
        ("sqlite", "duckdb", "SELECT strftime('%f', day) FROM t", "format '%f'"),
        ("sqlite", "duckdb", "SELECT day - 1 FROM t", "not a number"),
        ("sqlite", "mysql", "SELECT day FROM t GROUP BY n", "day may have several values"),
        ("sqlite", "mysql", "SELECT 1 FROM t FULL JOIN t u ON t.n = u.n", "no FULL JOIN"),
        ("postgres", "sqlite", "SELECT day - 1 FROM t", "dialect of postgres"),
        ("sqlite", "tsql", "SELECT n FROM t", "does not write the SQL of tsql"),
    ],
)
def test_what_cannot_be_exact_is_refused(written_in, compiled_for, sql, message):
    table = Table("t", (Column("t", "n", "INTEGER"), Column("t", "day", "DATE")))
    catalog = Catalog((table,), dialect=compiled_for)
    query = Lifter(catalog, written_in).lift(sql)
    with pytest.raises(StateError, match=message):
        compile_query(query, catalog)
