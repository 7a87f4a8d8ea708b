"""A follow-up's prompt goes on from the last one, so that the runtime reads only its own words."""

from contextlib import closing

import pytest
from scripted import ScriptedModel, previous_in, text_of

import rosesql
from rosesql.saved import Library

SHOP = """
CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT, town TEXT, passcode TEXT);
INSERT INTO buyers VALUES
    (1, 'Ann', 'Metz', 'swordfish'), (2, 'Bob', 'Metz', 'swordfish'), (3, 'Cat', 'Graz', 'tuna');
CREATE TABLE boilers (id INTEGER PRIMARY KEY, buyer_id INTEGER REFERENCES buyers, pressure REAL);
INSERT INTO boilers VALUES (1, 1, 2.5), (2, 3, 4);
CREATE TABLE zeppelins (id INTEGER PRIMARY KEY, colour TEXT);
INSERT INTO zeppelins VALUES (1, 'grey');
"""
MANY = "".join(f"CREATE TABLE archive{n} (id INTEGER PRIMARY KEY, entry TEXT);" for n in range(60))
IN = "SELECT name FROM buyers WHERE town = '{}'".format
OPENING = "Names of the buyers in Metz"
REPLIES = {
    OPENING: IN("Metz"),
    "And in Metz?": IN("Metz"),
    "And in Graz?": IN("Graz"),
    "How many of them are there?": "SELECT count(*) FROM buyers {where}",
    "What is their shoe size?": "MISSING shoe size",
    "How many zeppelins are there?": "SELECT count(*) FROM zeppelins",
}


@pytest.fixture
def model():
    return ScriptedModel(table=REPLIES)


def goes_on(earlier, later):
    return later.messages[:-2] == earlier.messages


@pytest.mark.parametrize("others", ["", MANY], ids=["whole schema", "cut schema"])
@pytest.mark.parametrize("saved", [False, True], ids=["unsaved", "reopened"])
def test_a_follow_up_adds_only_the_state_and_its_own_words(make_database, model, saved, others):
    with rosesql.connect(make_database(SHOP + others), model) as db, closing(Library(db)) as shelf:
        chat, id = db.conversation(), shelf.create().id
        for question in [OPENING, "And in Graz?", "How many of them are there?"]:
            rows = (shelf.open(id) if saved else chat).ask(question).rows
    first, second, third = model.requests
    assert goes_on(first, second)
    assert goes_on(second, third)
    assert previous_in(third.messages) == IN("Graz")
    assert rows == [[1]]


def test_the_state_stands_for_the_reply_and_a_declined_turn_is_left_out(make_database, model):
    model.replies.append("SELECT buyers.name FROM buyers WHERE town = 'metz'")
    with rosesql.connect(make_database(SHOP), model) as db:
        chat = db.conversation()
        chat.ask(OPENING)
        assert chat.ask("What is their shoe size?").kind == "unanswerable"
        chat.ask("And in Graz?")
    assert goes_on(model.requests[0], last := model.requests[-1])
    assert previous_in(last.messages) == IN("Metz")


def test_an_undone_turn_and_another_conversation_are_not_recalled(make_database, model):
    with rosesql.connect(make_database(SHOP), model) as db:
        chat, other = db.conversation(), db.conversation()
        chat.ask(OPENING)
        chat.ask("And in Graz?")
        other.ask("How many zeppelins are there?")
        assert chat.undo()
        assert chat.ask("How many of them are there?").rows == [[2]]
    assert goes_on(model.requests[0], model.requests[-1])


def test_the_prompt_does_not_grow_with_the_conversation(make_database, model):
    with rosesql.connect(make_database(SHOP), model) as db:
        chat = db.conversation()
        chat.ask(OPENING)
        for town in ["Graz", "Metz"] * 20:
            assert chat.ask(f"And in {town}?").kind == "answer"
    sizes = [len(text_of(request)) for request in model.requests]
    assert max(sizes[30:]) <= max(sizes[:6])
    assert previous_in(model.requests[-1].messages) == IN("Graz")


def test_a_cut_schema_keeps_its_tables_in_place_and_adds_the_new_one(make_database, model):
    with rosesql.connect(make_database(MANY + SHOP), model) as db:
        chat = db.conversation()
        chat.ask(OPENING)
        assert chat.ask("How many zeppelins are there?").rows == [[1]]
    first, second = (text_of(each).rpartition("Today is")[0] for each in model.requests)
    assert "zeppelins(" not in first
    assert second.startswith(first)
    assert "zeppelins(" in second


@pytest.mark.parametrize("others", ["", MANY], ids=["whole schema", "cut schema"])
def test_what_was_hidden_since_is_not_recalled(make_database, model, others):
    path = make_database(SHOP + others)
    model.table[question := "Names of the buyers in Metz, never mind swordfish"] = IN("Metz")
    with rosesql.connect(path, model) as db:
        chat = db.conversation(clarify=False)
        chat.ask(question)
        assert "passcode = 'swordfish'" in text_of(model.requests[0])
        path.with_name(f"{path.name}.glossary").write_text("hide buyers.passcode\n")
        assert chat.ask("And in Graz?").rows == [["Cat"]]
    assert "passcode" not in text_of(model.requests[-1])
