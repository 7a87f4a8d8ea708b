from contextlib import ExitStack, closing
from functools import cache

import pytest
from contract_cases import cases, load

from rosesql.errors import QueryError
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


def test_hiding_more_keeps_what_was_hidden(source):
    source.hide([("staff", "ssn")])
    source.hide([("forms", "name")])
    for sql in ("SELECT tail FROM badges", "SELECT name FROM forms"):
        with pytest.raises(QueryError, match="glossary hides"):
            source.run(sql, 9)
