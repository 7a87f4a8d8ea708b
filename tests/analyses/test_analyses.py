"""Percentiles, cohorts, funnels and the like: asked for in short SQL, and run on each engine."""

import tomllib
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

import pytest
from five_engines import loaded_script, plain
from scratch import ENGINES

import rosesql
from rosesql.answering.resolving import resolved
from rosesql.errors import StateError
from rosesql.indexing import study
from rosesql.linking import Linker
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.short_sql.printer import print_short_sql
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.roles import to_json
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.turns.settings import Settings
from rosesql.verifying.verifier import Verifier

FOLDER = Path(__file__).parent
TODAY = date(2025, 6, 15)
KINDS = tomllib.loads((FOLDER / "analyses.toml").read_text(encoding="utf-8"))
CASES = {f"{kind}-{at}": case for kind in KINDS for at, case in enumerate(KINDS[kind], 1)}


def loaded(engine):
    with loaded_script(FOLDER / "club.sql", engine) as copy:
        yield copy


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    yield from loaded(request.param)


@pytest.fixture(scope="module")
def club():
    yield from loaded("sqlite")


@pytest.fixture(scope="module")
def vocabulary(club):
    knowledge = study(club.source)
    return Vocabulary(knowledge.catalog, knowledge.graph, Handles(knowledge.catalog), TODAY)


@pytest.fixture(scope="module")
def answered(club, vocabulary):
    knowledge = study(club.source)
    verifier = Verifier(club.source, knowledge, Settings(), 100)
    context = Context(Linker(knowledge).link("", TODAY), knowledge, TODAY)

    def answer(sql):
        candidate = verifier.verify(Plan(lift_short_sql(sql, vocabulary)), context)
        return resolved(candidate, verifier).candidate

    return cache(answer)


def holds(rows, case, key="rows"):
    wanted = [[None if cell == "NULL" else cell for cell in row] for row in case[key]]
    return plain(rows, "ordered" in case) == plain(wanted, "ordered" in case)


@pytest.mark.parametrize("kind", KINDS)
def test_a_plan_gives_the_right_rows(engine, answered, vocabulary, kind):
    catalog = replace(engine.catalog, foreign_keys=vocabulary.catalog.foreign_keys)
    # Trino is slow, so it runs only the first of each kind.
    for case in KINDS[kind][: 1 if engine.engine == "trino" else None]:
        sql = engine.source.compile(answered(case["plan"]).turn.state.query, catalog)
        assert holds(rows := engine.source.run(sql, 100).rows, case), (rows, sql)


@pytest.mark.parametrize("name", CASES)
def test_its_printed_form_and_its_near_misses_give_them_too(answered, vocabulary, name):
    case = CASES[name]
    printed = print_short_sql(answered(case["plan"]).turn.plan.query, vocabulary)
    for sql in (printed, *case.get("also", ())):
        assert holds(rows := answered(sql).result.rows, case), (sql, rows)


def test_each_state_is_a_turn_with_a_reading(club, answered):
    with rosesql.connect(club.url) as database:
        for case in CASES.values():
            reply = database.conversation().use_state(to_json(answered(case["plan"]).turn.state))
            assert holds(reply.rows, case, "answer" if "answer" in case else "rows"), reply
            assert case.get("says", "") in reply.message
            assert reply.columns == case.get("columns", reply.columns)


def test_a_report_takes_its_own_day_and_finds_its_own_columns(club, answered):
    def rerun(name, **values):
        state = to_json(answered(CASES[name]["plan"]).turn.state)
        database.save_report(database.conversation().use_state(state), name)
        return database.run_report(name, **values)

    with rosesql.connect(club.url) as database:
        assert rerun("active-5", today=date(2025, 7, 1)).rows == [[3]]
        assert rerun("pivot-2", amount_below=20).rows == [["web", 1]]
        assert rerun("retention-2", cohort_date="2025-02").rows == [["2025-02", 1, 1, 100]]


@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("SELECT percentile(amount, 900) FROM orders", "percentile.column, 90"),
        ("SELECT moving_sum(count(DISTINCT customer_id), 3) FROM orders", "several periods"),
        ("SELECT funnel(visitor, seen_at, kind, 'view') FROM events", "first step"),
        ("SELECT count(*) FROM events WHERE is_new(seen_at)", "customer_id, date"),
        ("SELECT why(max(amount)) FROM orders", "a total, a count, an average or a rate"),
        ("SELECT weekday(active(started_on, ended_on)), count(*) FROM subscriptions", "by day"),
        ("SELECT churn(customer_id, placed_on), sum(amount) FROM orders", "alone"),
    ],
)
def test_what_has_no_meaning_is_refused_with_advice(answered, sql, says):
    with pytest.raises(StateError, match=says):
        answered(sql)
