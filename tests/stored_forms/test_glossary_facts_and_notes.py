import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import date

import pytest
from finishing import TODAY, finished
from scratch import scratch_database

from rosesql.answering.audit import audit
from rosesql.answering.audit.probe import Probe
from rosesql.indexing import samples
from rosesql.indexing.glossary_binding import Binding
from rosesql.linking import Linker
from rosesql.linking.mentions import Period
from rosesql.sources import open_source
from rosesql.state.query import Aggregate, Block, Bucket, Field, Shown, Source

GIFTS = """
CREATE TABLE gifts (id INTEGER PRIMARY KEY, made_at TIMESTAMP, booked TEXT, amount INTEGER,
    state INTEGER, refunded_at DATE, deleted_at DATE, fee TEXT, donor TEXT);
INSERT INTO gifts VALUES
    (1, '2024-03-31 23:00:00', '02/03/2025', 100, 1, NULL, NULL, '1,000', 'Ada'),
    (2, '2024-04-01 12:00:00', '04/05/2025', 9000, 2, '2025-01-05', NULL, '2', 'Émile'),
    (3, '2025-03-15 12:00:00', '06/01/2025', -1, 2, NULL, NULL, 'ask Bo', 'ÉMILE '),
    (4, '2025-03-16 12:00:00', '06/02/2025', 5, 9, NULL, '2025-03-17', '4', 'Émile');
"""


@pytest.fixture
def answer(make_database):
    def ask(plan, glossary="", words=""):
        source = stack.enter_context(closing(open_source(make_database(GIFTS), 30)))
        binding = Binding(source, glossary)
        assert not binding.mistakes
        knowledge = binding.knowledge()
        query = finished(plan, knowledge, words)
        result = source.run(source.compile(query, knowledge.catalog), 100)
        return result, audit(Probe(query, result, source, knowledge))

    with ExitStack() as stack:
        yield ask


@pytest.mark.parametrize(
    ("glossary", "plan", "rows"),
    [
        ("stored booked: month first", "SELECT max(booked) FROM gifts", [["2025-06-01"]]),
        ("stored amount: cents", "SELECT id FROM gifts WHERE amount > 50", [[2]]),
        ("stored amount: missing -1", "SELECT avg(amount) FROM gifts", [[4550]]),
        ("stored state: 1=new, 2=sent", "SELECT id FROM gifts WHERE state = 'New'", [[1]]),
        ("stored gifts: plain", "SELECT count(*) FROM gifts", [[4]]),
        (
            "stored state: true 2\nstored gifts: deleted by state",
            "SELECT id FROM gifts",
            [[1], [4]],
        ),
        ("zone Europe/Paris", "SELECT id FROM gifts WHERE made_at < '2024-04-01'", []),
        (
            "zone Europe/Paris\nstored made_at: local time",
            "SELECT id FROM gifts WHERE made_at < '2024-04-01'",
            [[1]],
        ),
    ],
)
def test_the_glossary_overrules_the_profile(answer, glossary, plan, rows):
    assert answer(plan, glossary, "over $50")[0].rows == rows


def test_a_heading_names_a_unit_that_the_column_does_not(answer):
    result, _ = answer("SELECT max(amount) FROM gifts", "stored amount: cents")
    assert (result.columns, result.rows) == (["highest_amount_cents"], [[9000]])


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("stored amount: doubloons", "is no stored form"),
        ("stored gifts: deleted by nothing", "one of its columns"),
        ("zone Mars/Olympus", "Asia/Tokyo"),
        ("fiscal 13", "is no month"),
    ],
)
def test_a_wrong_line_says_what_to_write(make_database, line, advice):
    with closing(open_source(make_database(GIFTS), 30)) as source:
        [mistake] = Binding(source, line).mistakes
    assert advice in mistake.message


@pytest.mark.parametrize(
    ("glossary", "words", "first", "after"),
    [
        ("", "the fiscal year starting April 2024", (2024, 4), (2025, 4)),
        ("", "the financial year ending June 2024", (2023, 7), (2024, 7)),
        ("fiscal April", "in FY25", (2024, 4), (2025, 4)),
        ("fiscal April", "in FY 2024/25", (2024, 4), (2025, 4)),
        ("fiscal April", "last fiscal year", (2023, 4), (2024, 4)),
        ("fiscal July", "in Q3 FY2025", (2025, 1), (2025, 4)),
        ("fiscal February", "last fiscal quarter", (2024, 11), (2025, 2)),
    ],
)
def test_fiscal_periods(make_database, glossary, words, first, after):
    with closing(open_source(make_database(GIFTS), 30)) as source:
        [period] = Linker(Binding(source, glossary).knowledge()).link(words, TODAY).all(Period)
    assert (period.first, period.after) == (date(*first, 1), date(*after, 1))


def test_groups_by_fiscal_year(answer):
    year = Bucket(Field("gifts", "made_at"), "year")
    shown = (Shown(year), Shown(Aggregate("count")))
    plan = Block(shown, (Source("gifts", "gifts"),), groups=(year,))
    assert answer(plan, "fiscal April", "by fiscal year")[0].rows == [["2024", 1], ["2025", 2]]


def test_every_spelling_is_found_in_a_column_too_large_to_index(answer, monkeypatch):
    monkeypatch.setattr(samples, "VALUES_PER_COLUMN", 1)
    assert answer("SELECT id FROM gifts WHERE donor = 'Émile'")[0].rows == [[2], [3]]


@pytest.mark.parametrize(
    ("plan", "notes"),
    [
        ("SELECT sum(fee) FROM gifts", ["1 row whose fee is no number is left out."]),
        ("SELECT sum(fee) FROM gifts WHERE id < 3", []),
        ("SELECT count(*) FROM gifts WHERE deleted_at >= '2025-01-01'", []),
        ("SELECT count(*) FROM gifts WHERE refunded_at >= '2025-01-01'", []),
        ("SELECT avg(refunded_at IS NULL) FROM gifts", []),
        (
            "SELECT max(booked) FROM gifts",
            ["The data does not show how to read booked, so I took it as day first."],
        ),
    ],
)
def test_a_note_appears_only_where_it_is_true(answer, plan, notes):
    assert answer(plan)[1] == notes


def run(*arguments, **environment):
    command = [sys.executable, "-m", "rosesql", *map(str, arguments), "--json"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_no_total_depends_on_the_zone_of_the_machine():
    with scratch_database("duckdb") as database:
        database.execute("CREATE TABLE t AS SELECT TIMESTAMPTZ '2025-03-01 02:00:00+00' AS paid")
        sql = "SELECT count(*) FROM t WHERE paid >= '2025-03-01'"
        assert run("sql", sql, "--db", database.url, TZ="America/Los_Angeles")["rows"] == [[1]]


def test_the_schema_says_what_was_inferred_and_why(make_database):
    [table] = run("schema", "--db", make_database(GIFTS))["tables"]
    assert table["rows"] == (
        "There is one row for each gift, known by its id. "
        "Deleted rows, marked by deleted_at, are left out."
    )
    assert table["columns"][7]["stored_as"] == "number text: its values are like '1,000'"
