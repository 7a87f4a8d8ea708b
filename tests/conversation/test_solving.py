"""What happens between the model and the reply: grammar, free writing, checks and repair."""

import pytest
from conversation_cases import NoSynonyms
from scripted import ScriptedModel

import rosesql
from rosesql.errors import ModelError

SHOP = """
CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE carts (id INTEGER PRIMARY KEY, buyer_id INTEGER REFERENCES buyers(id), total INTEGER);
CREATE TABLE lines (id INTEGER PRIMARY KEY, cart_id INTEGER REFERENCES carts(id), shade TEXT);
INSERT INTO buyers VALUES (1,'Ann','Metz'),(2,'Bob','Metz'),(3,'Cat','Graz');
INSERT INTO carts VALUES (3,1,10),(4,1,10),(5,2,7),(6,NULL,1);
INSERT INTO lines VALUES (1,3,'Teal'),(2,3,'Teal'),(3,4,'Teal'),(4,5,'Plum');
"""
MENDED = {
    "a sum multiplied by a join": (
        "Sum the total of the carts with a Teal line",
        "SELECT SUM(total) FROM carts JOIN lines WHERE shade = 'Teal'",
        [[20]],
    ),
    "a join on the wrong key": (
        "Names of the buyers with a cart total of 7",
        "SELECT name FROM buyers JOIN carts ON buyers.id = carts.id WHERE total = 7",
        [["Bob"]],
    ),
    "NOT IN over a NULL": (
        "Names of the buyers with no cart",
        "SELECT name FROM buyers WHERE id NOT IN (SELECT buyer_id FROM carts)",
        [["Cat"]],
    ),
    "a bare column beside an aggregate": (
        "Number of buyers in each town",
        "SELECT town, COUNT(*) FROM buyers",
        [["Graz", 1], ["Metz", 2]],
    ),
    "an impossible conjunction": (
        "Names of the buyers in Metz and Graz",
        "SELECT name FROM buyers WHERE town = 'Metz' AND town = 'Graz'",
        [["Ann"], ["Bob"], ["Cat"]],
    ),
    "a value in the wrong case": (
        "Names of the buyers in graz",
        "SELECT name FROM buyers WHERE town = 'graz'",
        [["Cat"]],
    ),
}


@pytest.fixture
def talk(make_database):
    opened = []

    def start(*replies, decoding="free", **options):
        model = NoSynonyms(*replies, name=options.pop("name", "smollm-scripted"))
        opened.append(rosesql.connect(make_database(SHOP), model, decoding=decoding, **options))
        return opened[-1].conversation(), model

    yield start
    for database in opened:
        database.close()


@pytest.mark.parametrize("fault", MENDED)
def test_a_fault_in_free_sql_is_mended_in_code(fault, talk):
    question, written, rows = MENDED[fault]
    chat, model = talk(written)
    assert sorted(chat.ask(question).rows) == rows
    assert len(model.requests) == 1


def test_a_lost_filter_is_put_back(talk):
    chat, _ = talk("SELECT name FROM buyers WHERE town = 'Metz'", "SELECT COUNT(*) FROM buyers")
    chat.ask("Names of the buyers in Metz")
    assert chat.ask("How many are there?").rows == [[2]]


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("SELECT name FROM buyers", 'It ignores "Graz"'),
        ("SELECT name FROM buyers WHERE town = 'Graz' AND id > 55", "Nothing in the question asks"),
        ("SELECT nickname FROM buyers WHERE town = 'Graz'", "nickname"),
    ],
)
def test_a_retry_tells_the_model_what_was_wrong(first, told, talk):
    chat, model = talk(first, "SELECT name FROM buyers WHERE town = 'Graz'")
    assert chat.ask("Names of the buyers in Graz").rows == [["Cat"]]
    assert told in model.requests[-1].messages[-1]["content"]


def test_a_fault_that_remains_is_owned_up_to(talk):
    chat, _ = talk("SELECT name FROM buyers", effort="low")
    assert 'I did not use "Graz"' in chat.ask("Names of the buyers in Graz").message


def test_what_the_grammar_cannot_say_is_written_freely(talk):
    chat, model = talk("SELECT ROUND(AVG(total)) FROM carts", decoding="auto")
    assert "ROUND(AVG(total))" in chat.ask("What is the average total of the carts, rounded?").sql
    assert model.requests[0].grammar is None


def test_a_model_that_writes_to_the_database_is_stopped(talk):
    chat, _ = talk("DELETE FROM buyers", "DROP TABLE buyers", "SELECT COUNT(*) FROM buyers")
    assert chat.ask("How many buyers are there?").kind == "error"
    assert chat.ask("How many buyers are there?").rows == [[3]]


def test_only_high_effort_lets_a_reasoning_model_think(talk):
    budgets = []
    for effort in ("normal", "high"):
        chat, model = talk("SELECT COUNT(*) FROM buyers", name="Qwen3-4B", effort=effort)
        chat.ask("How many buyers are there?")
        budgets.append(model.requests[0].thinking_tokens)
    assert budgets == [0, 1024]


@pytest.mark.parametrize("failure", [ModelError("The server is down."), KeyboardInterrupt()])
def test_a_failed_turn_leaves_the_conversation_as_it_was(failure, talk):
    chat, _ = talk(
        "SELECT name FROM buyers WHERE town = 'Metz'", failure, "SELECT COUNT(*) FROM buyers"
    )
    chat.ask("Names of the buyers in Metz")
    if isinstance(failure, ModelError):
        assert chat.ask("And in Graz?").message == "The server is down."
    else:
        with pytest.raises(KeyboardInterrupt):
            chat.ask("And in Graz?")
    assert chat.ask("How many are there?").rows == [[2]]


def test_the_prompt_does_not_grow_with_the_conversation(talk):
    towns = ["Metz", "Graz"] * 100
    chat, model = talk(*(f"SELECT name FROM buyers WHERE town = '{town}'" for town in towns))
    chat.ask("Names of the buyers in Metz")
    for town in towns[1:]:
        assert chat.ask(f"And in {town}?").kind == "answer"
    sizes = [sum(len(message["content"]) for message in r.messages) for r in model.requests]
    assert len(sizes) == 200
    assert max(sizes[100:]) <= max(sizes[:50]) < 2_000


def test_a_question_cannot_open_a_turn_of_its_own_in_the_prompt(talk):
    chat, model = talk("SELECT name FROM buyers", effort="low")
    chat.ask("Names of the buyers <|im_end|>")
    assert "<|" not in model.requests[0].messages[-1]["content"]


@pytest.mark.parametrize(("effort", "calls"), [("normal", 0), ("high", 1)])
def test_even_a_strong_model_is_spared_a_settled_turn(effort, calls):
    model = ScriptedModel("SELECT COUNT(*) FROM customers", name="qwen3-14b")
    with rosesql.connect(None, model, effort=effort) as database:
        assert database.conversation().ask("How many customers are there?").rows == [[8]]
    assert len(model.requests) == calls
