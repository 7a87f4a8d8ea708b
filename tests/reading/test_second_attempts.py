"""What follows a reply that is faulty or unlikely."""

import pytest
from scripted import ScriptedModel, is_held

import rosesql
from rosesql.models.base import Fork, Scored
from rosesql.reading.forks import probability_of, rival_of
from rosesql.reading.trajectories import Trajectory
from rosesql.reading.trajectory_search import Lesson, TrajectorySearch

SHOP = """
CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT, town TEXT, buyer_kind TEXT);
CREATE TABLE sales (id INTEGER PRIMARY KEY, buyer_id REFERENCES buyers, sold DATE, amount REAL);
INSERT INTO buyers VALUES
    (1, 'Ann', 'Metz', 'Trade'), (2, 'Bob', 'Metz', 'Home'), (3, 'O''Hare "Zoë"', 'Graz', 'Home');
INSERT INTO sales VALUES
    (1, 1, '2024-01-05', 10), (2, 1, '2024-02-05', 30), (3, 2, '2024-02-09', 5);
"""
IN_METZ = "SELECT name FROM buyers WHERE town = 'Metz'"
# The rules cannot place "kindly folk", so they do not stand in for a second attempt.
WHO = "Names of the kindly folk in Metz"


@pytest.fixture
def ask(make_database):
    def ask(question, *replies):
        model = ScriptedModel(*replies)
        with rosesql.connect(make_database(SHOP), model) as database:
            return database.conversation().ask(question), model.requests

    return ask


@pytest.mark.parametrize(
    "first",
    ["SELECT alias FROM buyers WHERE town = 'Metz'", "SELECT name FROM", "SELECT name FROM buyers"],
    ids=["an invented name", "broken SQL", "a value left out"],
)
def test_a_faulty_reply_is_asked_for_anew_under_the_databases_grammar(ask, first):
    reply, (one, two) = ask(WHO, first, IN_METZ)
    assert reply.rows == [["Ann"], ["Bob"]]
    assert (one.messages, is_held(one), is_held(two)) == (two.messages, False, True)


def test_a_reply_that_the_grammar_forced_is_not_used(ask):
    reply, _ = ask(WHO, "SELECT alias FROM buyers", Scored(IN_METZ, [0.9, 0.001]))
    assert (reply.kind, reply.rows) == ("unanswerable", [])
    assert '"folk"' in reply.message


def test_a_forced_reply_is_better_than_broken_sql(ask):
    reply, _ = ask(WHO, "SELECT name FROM", Scored(IN_METZ, [0.9, 0.001]))
    assert (reply.confidence, reply.rows) == ("low", [["Ann"], ["Bob"]])


def test_a_slip_that_no_word_leads_to_is_not_called_missing_data(ask):
    reply, _ = ask("Sum of amounts, squared", *["SELECT dt FROM sales"] * 2)
    assert (reply.kind, "no column dt" in reply.message) == ("error", True)


def test_a_name_that_the_question_asks_for_may_be_missing(ask):
    reply, (_, two) = ask("Ages of the kindly folk", "SELECT age FROM buyers", "MISSING age")
    assert (reply.kind, is_held(two)) == ("unanswerable", False)


@pytest.mark.parametrize("slip", ["client_kind", "buyer_kid", "kind", "byr_buyer_kind"])
def test_a_slip_that_the_data_settles_needs_no_second_attempt(ask, slip):
    written = Scored(f"SELECT name FROM buyers WHERE {slip} = 'Trade'", [0.5])
    reply, requests = ask("Which nice folk are trade?", written)
    assert (reply.rows, len(requests)) == ([["Ann"]], 1)


def test_a_rival_that_proves_likelier_wins(ask):
    fork = Fork("SELECT max", 1, 0.45)
    first = Scored("SELECT min(amount) FROM sales", [1, 0.5, 0.1], [fork])
    reply, (_, two) = ask("The record amount", first, Scored("SELECT max(amount) FROM sales", [1]))
    assert (two.start, reply.rows) == ("SELECT max", [[30]])


@pytest.mark.parametrize(
    ("start", "is_a_rival"),
    [
        ("SELECT SUM", False),
        ("SELECT sum(sales", False),
        ("SELECT sum(amount) FROM sales WHERE sold", False),
        ("SELECT sum(amount) FROM sales WHERE sales.sold > 'May';", False),
        ("SELECT avg", True),
        ("SELECT sum(amount) FROM buyers", True),
        ("SELECT sum(amount) FROM sales\n", True),
    ],
)
def test_another_spelling_of_the_query_adds_to_its_probability(start, is_a_rival):
    written = "SELECT sum(amount) FROM sales WHERE sales.sold > 'May'"
    reply = Scored(written, [0.5, 0.2], [Fork(start, 0, 0.4)])
    assert probability_of(reply) == pytest.approx(0.1 if is_a_rival else 0.18)
    assert rival_of(reply) == ((start, 0.4) if is_a_rival else None)


@pytest.mark.parametrize(
    ("question", "first", "rows"),
    [
        ("Show the towns", "MISSING towns", ["Graz", "Metz"]),
        ("Show the towns of the buyers", "SELECT buyer_place FROM buyers", ["Graz", "Metz"]),
        ("Show the ancestral towns", "MISSING ancestral towns", []),
        ("Show the towns of the sales", "MISSING towns", []),
    ],
)
def test_a_decline_stands_only_where_the_words_name_nothing(ask, question, first, rows):
    reply, _ = ask(question, first, "SELECT DISTINCT town FROM buyers")
    assert (reply.kind, sorted({town for [town] in reply.rows})) == (
        "answer" if rows else "unanswerable",
        rows,
    )


def test_a_date_that_is_borrowed_from_the_worked_turn_is_the_tables_own(ask):
    written = "SELECT median(amount) FROM sales WHERE during({}, '2024-02')"
    with pytest.MonkeyPatch.context() as patch:
        example = Trajectory("median bill in May", written.format("issued"))
        patch.setattr(TrajectorySearch, "find", lambda *_: Lesson(example))
        reply, requests = ask("Median amount in February 2024", written.format("issued"))
    assert (reply.rows, len(requests)) == ([[17.5]], 1)


def test_a_fragment_after_a_decline_is_not_sure(make_database):
    model = ScriptedModel("MISSING shoe sizes", Scored(IN_METZ, [0.9]))
    with rosesql.connect(make_database(SHOP), model) as database:
        chat = database.conversation()
        assert chat.ask("Shoe sizes of the buyers").kind == "unanswerable"
        reply = chat.ask("only buyers in Metz")
    assert (reply.confidence, "got no answer" in reply.message) == ("low", True)


def test_no_rival_is_tried_where_the_rules_agree(ask):
    first = Scored("SELECT min(amount) FROM sales", [1, 0.5, 0.1], [Fork("SELECT max", 1, 0.45)])
    reply, requests = ask("The lowest amount", first, Scored("SELECT max(amount) FROM sales", [1]))
    assert (len(requests), reply.confidence) == (1, "high")


def test_no_rival_is_tried_where_the_rules_take_the_place_of_an_unsure_reply(ask):
    first = Scored("SELECT min(amount) FROM sales", [1, 0.5, 0.01], [Fork("SELECT avg", 1, 0.45)])
    reply, requests = ask("The highest amount", first, Scored("SELECT avg(amount) FROM sales", [1]))
    assert (len(requests), reply.rows, reply.confidence) == (1, [[30]], "low")
