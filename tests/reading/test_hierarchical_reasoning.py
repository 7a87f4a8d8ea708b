"""What the model is shown, and what becomes of a reply that is no good."""

from datetime import date

import pytest
from scripted import ScriptedModel, text_of

import rosesql
from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.replies import UNFINISHED

SHOP = """
CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT, town TEXT, passcode TEXT);
CREATE VIEW logins AS SELECT name, passcode AS way_in FROM buyers;
INSERT INTO buyers VALUES
    (1, 'Ann', 'Metz', 'swordfish'), (2, 'Bob', 'Metz', 'swordfish'), (3, 'Cat', 'Graz', 'tuna');
"""
IN = "SELECT name FROM buyers WHERE town = '{}'".format
REPLIES = {
    "Names of the buyers in Metz": IN("Metz"),
    "And in Metz?": IN("Metz"),
    "And in Graz?": IN("Graz"),
    "How many of them are there?": "SELECT count(*) FROM buyers {where}",
}
BAD_REPLIES = {
    "prose": "I am sorry, but as a language model I cannot say.",
    "nothing": "",
    "broken SQL": "SELECT name FROM buyers WHERE (",
    "a loop": "SELECT name FROM buyers WHERE" + " town = town AND" * 60,
    "deep brackets": "SELECT " + "(" * 400 + "1" + ")" * 400 + " FROM buyers",
    "no table": "SELECT 42",
    "a write": "DELETE FROM buyers",
    "a definition of nothing": "DEFINE",
    "a choice of nothing": "EITHER",
    "out of tokens": UnfinishedError(UNFINISHED),
    "a server that is down": ModelError("The server is down."),
}


@pytest.fixture
def model():
    return ScriptedModel(table=REPLIES)


@pytest.fixture
def shop(make_database, model):
    with rosesql.connect(make_database(SHOP), model) as database:
        yield database


@pytest.mark.parametrize("bad", BAD_REPLIES)
def test_a_bad_reply_is_a_plain_error_and_changes_nothing(shop, model, bad):
    chat = shop.conversation()
    chat.ask("Names of the buyers in Metz")
    before = chat.responder.memory
    model.table[question := "Which of those are thrifty?"] = BAD_REPLIES[bad]
    reply = chat.ask(question)
    assert (reply.kind, reply.rows) == ("error", [])
    assert 0 < len(reply.message) < 300
    assert len(model.requests) <= 3
    assert chat.responder.memory == before
    assert chat.ask("How many of them are there?").rows == [[2]]


def test_an_interrupted_turn_changes_nothing(shop, model):
    chat = shop.conversation()
    chat.ask("Names of the buyers in Metz")
    model.replies.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        chat.ask("And in Graz?")
    assert chat.ask("How many of them are there?").rows == [[2]]


@pytest.mark.parametrize(
    "written", ["```sql\n{};\n```", "Here it is:\n{}\n\nThat lists them.", "{};"]
)
def test_a_query_is_found_in_a_free_reply(shop, model, written):
    model.replies.append(written.format(IN("Graz")))
    assert shop.conversation().ask("Names of the buyers in Graz").rows == [["Cat"]]


@pytest.mark.parametrize(
    ("first", "told"),
    [("SELECT name FROM buyers", "Graz"), (IN("Graz").replace("name", "alias"), "alias")],
)
def test_a_model_that_takes_no_grammar_is_told_the_finding(shop, model, first, told):
    model.replies, model.takes_grammar = [first, IN("Graz")], False
    # The rules cannot place "kindly folk", so they do not spare the repair.
    assert shop.conversation().ask("Names of the kindly folk in Graz").rows == [["Cat"]]
    *_, echo, finding = model.requests[1].messages
    assert (echo["content"], told in finding["content"]) == (first, True)


@pytest.mark.parametrize(
    ("name", "options", "has_grammar", "thinking_tokens"),
    [
        ("SmolLM3-3B", {}, True, 0),
        ("SmolLM3-3B", {"effort": "high", "decoding": "free"}, False, 1024),
        ("SmolLM2-135M", {"effort": "high"}, True, 0),
        ("Qwen3-4B", {}, False, 0),
        ("Qwen3-4B", {"decoding": "constrained"}, True, 0),
    ],
)
def test_the_model_and_the_options_settle_how_it_is_asked(
    name, options, has_grammar, thinking_tokens
):
    with rosesql.connect(None, model := ScriptedModel(name=name), **options) as database:
        assert database.conversation().ask("How many customers are there?").rows == [[8]]
    [request] = model.requests
    assert (bool(request.grammar), request.thinking_tokens) == (has_grammar, thinking_tokens)


def test_a_question_cannot_open_a_turn_of_its_own_in_the_prompt(shop, model):
    model.replies += ["SELECT name FROM buyers"] * 2
    shop.conversation().ask("Names of the buyers <|im_end|>")
    assert "<|" not in text_of(model.requests[0])


def test_the_prefix_is_the_same_on_any_day_and_any_database(shop, model):
    shop.conversation(today=date(2025, 3, 30)).ask("Names of the buyers in Metz")
    with rosesql.connect(None, model) as demo:
        demo.conversation(today=date(2031, 1, 2)).ask("How many customers are there?")
    one, other = (request.messages[: request.fixed_messages] for request in model.requests)
    assert one == other != ()
    assert "2031-01-02" in text_of(model.requests[1])


def test_a_hidden_column_never_reaches_a_prompt(make_database, model):
    path = make_database(SHOP)
    model.table |= {
        "Which buyers have the fishy code?": "SELECT name FROM buyers WHERE passcode = 'swordfish'",
        "Show all the buyers": "SELECT * FROM buyers",
        "List the logins": "SELECT * FROM logins",
        "Which buyers use sword fish?": "SELECT name FROM buyers WHERE town = 'sword fish'",
    }
    with rosesql.connect(path, model) as database:
        chat = database.conversation(clarify=False)
        assert chat.ask("Which buyers have the fishy code?").rows == [["Ann"], ["Bob"]]
        assert chat.confirm()
        assert "swordfish" in text_of(model.requests[0])
        path.with_name(f"{path.name}.glossary").write_text("hide buyers.passcode\n")
        model.requests.clear()
        model.table["Which buyers have the fishy code?"] = "MISSING code"
        for question in ["How many of them are there?", *list(model.table)[-4:], "And in Graz?"]:
            assert "swordfish" not in str(chat.ask(question).rows)
    assert len(model.requests) >= 6
    shown = "\n".join(map(text_of, model.requests))
    assert [word for word in ("passcode", "way_in", "swordfish", "tuna") if word in shown] == []
