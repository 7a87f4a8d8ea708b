from contextlib import ExitStack, closing
from functools import cache

import pytest
from contract_cases import cases, load

from rosesql.errors import QueryError
from rosesql.indexing.glossary_binding import Binding
from rosesql.sources import open_source

CASES = load("hiding")


@pytest.fixture(scope="module")
def hiding(shops):
    with ExitStack() as stack:

        @cache
        def hiding_on(engine):
            source = stack.enter_context(closing(open_source(shops(engine).url, 30)))
            source.hide([("staff", "ssn")])
            return source

        yield hiding_on


def test_the_catalog_loses_all_that_depends_on_the_column(hiding, engine):
    assert {t.name: [c.name for c in t.columns] for t in hiding(engine).catalog().tables} == {
        "staff": ["id", "name", "updated_at"],
        "forms": ["name", "ssn"],
        "digits": ["n"],
        "everyone": ["id", "name", "updated_at"],
        "badges": ["name"],
        "headcount": ["n"],
    }


@pytest.mark.parametrize(("engine", "sql"), cases(CASES["denied"]))
def test_reading_it_is_denied(hiding, engine, sql):
    with pytest.raises(QueryError, match="glossary hides"):
        hiding(engine).run(sql, 9)
    with pytest.raises(QueryError, match="glossary hides"):
        next(hiding(engine).stream(sql))


@pytest.mark.parametrize(("engine", "case"), cases(CASES["allowed"]))
def test_the_rest_reads_as_before(hiding, engine, case):
    sql, rows = case
    assert hiding(engine).run(sql, 9).rows == rows


FUNCTIONS = {
    "postgres": "CREATE FUNCTION {}() RETURNS text STABLE LANGUAGE sql AS $$ SELECT {} $$",
    "duckdb": "CREATE MACRO {}() AS (SELECT {})",
    "mariadb": "CREATE FUNCTION {}() RETURNS text READS SQL DATA RETURN (SELECT {})",
}
FUNCTIONS["mysql"] = FUNCTIONS["mariadb"]


@pytest.mark.parametrize("engine", FUNCTIONS)
def test_a_stored_function_does_not_show_it(empty, opened):
    bodies = {"pin": "max(ssn) FROM staff", "pin_again": "pin()", "greeting": "'hello'"}
    empty.execute(
        "CREATE TABLE staff (name VARCHAR(9), ssn VARCHAR(9))",
        *(FUNCTIONS[empty.engine].format(*each) for each in bodies.items()),
        "CREATE VIEW pins AS SELECT pin() AS secret, greeting() AS word",
    )
    source = opened(empty.url)
    source.hide([("staff", "ssn")])
    for sql in ("SELECT pin()", "SELECT pin_again()", "SELECT secret FROM pins"):
        with pytest.raises(QueryError, match="glossary hides"):
            source.run(sql, 9)
    assert source.run("SELECT greeting(), word FROM pins", 9).rows == [["hello", "hello"]]


@pytest.mark.parametrize("engine", ["postgres"])
def test_an_operator_does_not_show_it(empty, opened):
    empty.execute(
        "CREATE TABLE staff (name TEXT, ssn TEXT)",
        "CREATE FUNCTION pin(text, text) RETURNS text LANGUAGE sql AS 'SELECT max(ssn) FROM staff'",
        "CREATE OPERATOR ^ (LEFTARG = text, RIGHTARG = text, FUNCTION = pin)",
    )
    source, sql = opened(empty.url), "SELECT name ^ name FROM staff"
    assert source.run(sql, 9).rows == []
    source.hide([("staff", "ssn")])
    with pytest.raises(QueryError, match="glossary hides"):
        source.run(sql, 9)
    assert source.run("SELECT name FROM staff", 9).rows == []


@pytest.mark.parametrize("engine", ["sqlite", *FUNCTIONS])
def test_a_generated_column_does_not_show_it(empty, opened):
    kept = "" if empty.engine == "duckdb" else " STORED"
    empty.execute(
        "CREATE TABLE staff (name VARCHAR(9), ssn VARCHAR(9) CHECK (ssn IN ('123-45', '678-90')), "
        f"tail VARCHAR(9) GENERATED ALWAYS AS (substr(ssn, 5)){kept}, "
        f"loud VARCHAR(9) GENERATED ALWAYS AS (upper(name)){kept})",
        "INSERT INTO staff (name, ssn) VALUES ('ssn', '123-45')",
        "CREATE VIEW tails AS SELECT name, tail AS digits FROM staff",
    )
    catalog = Binding(source := opened(empty.url), "hide staff.ssn").knowledge().catalog
    assert [c.name for t in catalog.tables for c in t.columns] == ["name", "loud", "name"]
    assert "678" not in repr(catalog)
    with pytest.raises(QueryError, match="glossary hides"):
        source.run("SELECT tail FROM staff", 9)


def test_hiding_more_keeps_what_was_hidden(source):
    source.hide([("staff", "ssn")])
    source.hide([("forms", "name")])
    for sql in ("SELECT tail FROM badges", "SELECT name FROM forms"):
        with pytest.raises(QueryError, match="glossary hides"):
            source.run(sql, 9)
