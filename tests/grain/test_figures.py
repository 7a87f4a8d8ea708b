"""Figures that plain SQL gets wrong, on each engine."""

import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from five_engines import loaded_script, plain
from scratch import ALL_ENGINES
from scripted import ScriptedModel

import rosesql
from rosesql.charts.choice import chart_for
from rosesql.charts.result import Result
from rosesql.editing.given_sql import turn_of_query
from rosesql.editing.pointing import turn_after
from rosesql.editing.pointing.removing import remove
from rosesql.indexing import study
from rosesql.linking import Linker
from rosesql.reply import Reply
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.describe import describe
from rosesql.state.lift import lift
from rosesql.state.query import Aggregate, Block, Bucket, Field, Running, Shown, Source
from rosesql.state.roles import state_of_sql, to_json
from rosesql.turns.context import Context
from rosesql.verifying.checks import check_blocks
from rosesql.verifying.finish import finish

FOLDER = Path(__file__).parent
KINDS = tomllib.loads((FOLDER / "figures.toml").read_text(encoding="utf-8"))
CASES = {f"{kind}-{at}": case for kind in KINDS for at, case in enumerate(KINDS[kind], 1)}


def loaded(engine):
    with loaded_script(FOLDER / "firm.sql", engine) as copy:
        yield copy


@pytest.fixture(scope="module", params=ALL_ENGINES)
def engine(request):
    yield from loaded(request.param)


@pytest.fixture(scope="module")
def firm():
    yield from loaded("sqlite")


@pytest.fixture(scope="module")
def knowledge(firm):
    return study(firm.source)


@pytest.fixture
def chat(firm):
    with rosesql.connect(firm.url) as database:
        yield database.conversation()


def finished(sql, knowledge, ask="", **terms):
    """The state, and the problems that the checks find in it."""
    today, catalog = date(2025, 3, 30), knowledge.catalog
    plan = lift_short_sql(sql, Vocabulary(catalog, knowledge.graph, Handles(catalog), today, terms))
    context = Context(Linker(knowledge).link(ask, today), knowledge, today)
    return check_blocks(finish(plan, context), context, False)


def expected(case):
    return plain([[None if c == "NULL" else c for c in row] for row in case["rows"]], False)


@pytest.mark.parametrize("name", CASES)
def test_a_plan_gives_the_right_rows(engine, knowledge, name):
    state, problems = finished(CASES[name]["plan"], knowledge, CASES[name].get("ask", ""))
    assert not problems
    catalog = replace(engine.catalog, foreign_keys=knowledge.catalog.foreign_keys)
    sql = engine.source.compile(state, catalog)
    assert plain(engine.source.run(sql, 100).rows, False) == expected(CASES[name]), sql


@pytest.mark.parametrize("name", CASES)
def test_its_state_is_a_turn_with_a_reading_and_rows_behind(chat, knowledge, name):
    case = CASES[name]
    state, _ = finished(case["plan"], knowledge, case.get("ask", ""))
    reply = chat.use_state(to_json(state_of_sql(state)))
    assert plain(reply.rows, False) == expected(case), reply.message
    if "reading" in case:
        assert describe(state) == case["reading"]
    if "behind" in case:
        assert len(chat.rows_behind().rows) == case["behind"]


def test_a_metric_of_two_tables(firm, knowledge):
    sql = "SELECT sum(invoices.amount) - sum(refunds.amount) FROM invoices, refunds"
    net = lift(sql, knowledge.catalog).shown[0].expression
    state, _ = finished("SELECT net FROM invoices WHERE customer_id = 1", knowledge, net=net)
    assert firm.rows(state) == [[369]]


PER_CUSTOMER = "SELECT count(*) / count(DISTINCT customer_id) FROM tickets"


@pytest.mark.parametrize(
    ("ask", "line", "first", "then"),
    [
        ("average number of tickets per customer", "", 1.5, 0.5),
        ("average number of tickets per customer who has any", "", 3, 1),
        (
            "average ticket burden per customer",
            "metric burden = 1.0 * COUNT(tickets.id) / COUNT(DISTINCT tickets.customer_id)",
            3,
            1,
        ),
    ],
)
def test_a_follow_up_averages_over_the_same_parents(firm, tmp_path, ask, line, first, then):
    plan = "SELECT burden FROM tickets" if line else PER_CUSTOMER
    later = f"{plan} WHERE during(closed_on, '2025-02')"
    table = {ask: plan, "just those closed in February 2025": later}
    (glossary := tmp_path / "firm.glossary").write_text(line)
    with rosesql.connect(firm.url, ScriptedModel(table=table), glossary=glossary) as database:
        chat = database.conversation()
        replies = [chat.ask(question) for question in table]
    assert [reply.rows for reply in replies] == [[[first]], [[then]]], replies


def test_parents_with_none_come_last_and_raise_no_doubt(firm):
    ask = "number of invoices per customer in March 2025"
    march = "during(issued_on, '2025-03')"
    plan = f"SELECT customers.name, count(*) FROM invoices WHERE {march} GROUP BY 1"
    with rosesql.connect(firm.url, ScriptedModel(table={ask: plan})) as database:
        reply = database.conversation().ask(ask)
    assert ([count for _, count in reply.rows], reply.confidence) == ([1, 1, 0, 0], "high"), (
        reply.options
    )


def test_one_table_is_not_counted_in_the_months_of_another(knowledge):
    plan = "SELECT month(issued_on), sum(amount), count(tickets.id) FROM invoices GROUP BY 1"
    assert "repeats rows" in finished(plan, knowledge)[1][0].message


@pytest.mark.parametrize(
    ("name", "chart", "whole"), [("facts-2", "bar", [[921]]), ("parents-5", "bar", [[2, 0]])]
)
def test_it_has_a_chart_and_its_group_can_be_removed(firm, knowledge, name, chart, whole):
    state, _ = finished(CASES[name]["plan"], knowledge)
    rows = firm.source.run(firm.source.compile(state, knowledge.catalog), 100).rows
    reply = Reply(
        "answer", "", None, ["a"] * len(rows[0]), rows, state=to_json(state_of_sql(state))
    )
    assert chart_for(Result(reply.to_dict(), knowledge.catalog)).kind == chart
    turn = turn_of_query(state, "", 0, knowledge)
    after = turn_after(turn, remove(state, "groups/0", knowledge), 1, knowledge).state.query
    assert firm.source.run(firm.source.compile(after, knowledge.catalog), 100).rows == whole


def test_given_sql_and_states_without_marks_keep_their_meaning(chat):
    joined = "SELECT sum(invoices.amount) FROM invoices JOIN refunds ON invoice_id = invoices.id"
    assert chat.use_sql(joined).rows == [[700]]
    assert chat.use_sql("SELECT sum(mrr) FROM mrr_snapshots").rows == [[114]]
    month = Bucket(Field("invoices", "issued_on"), "month")
    added = Running(Aggregate("count", Field("invoices", "customer_id"), True), month)
    state = Block((Shown(added),), (Source("invoices", "invoices"),), groups=(month,))
    assert chat.use_state(to_json(state_of_sql(state))).rows == [[1], [2], [4]]
