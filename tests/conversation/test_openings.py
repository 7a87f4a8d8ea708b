"""What is read ahead has to be how the next prompt really begins."""

from contextlib import closing
from queue import Queue

import pytest
from scripted import ScriptedModel

import rosesql
from rosesql import database as databases
from rosesql.saved import Library
from rosesql.web.shared_model import SharedModel

SCHEMA = """
CREATE TABLE ship (id INTEGER PRIMARY KEY, name TEXT, min_crew INT, max_crew INT, tonnage INT);
CREATE TABLE harbour (id INTEGER PRIMARY KEY, name TEXT, berths INT);
INSERT INTO ship VALUES (1, 'Auk', 2, 9, 100), (2, 'Tern', 4, 6, 300);
INSERT INTO harbour VALUES (1, 'Leith', 12);
"""
SETTLED = "Show the ships with a tonnage above 200"
OPEN = "What is their crew?"
REPLY = "SELECT max_crew FROM ship WHERE tonnage > 200"


class Noting(ScriptedModel):
    def read_ahead(self, openings):
        self.ahead = openings(self)


class Reader(ScriptedModel):
    def __init__(self):
        super().__init__()
        self.was_read = Queue()

    def read(self, opening):
        self.was_read.put(opening)


def text(request):
    return "\n".join(f"{message['role']}: {message['content']}" for message in request.messages)


@pytest.mark.parametrize("saved", [False, True], ids=["unsaved", "saved"])
@pytest.mark.parametrize("name", ["smollm", "qwen3-4b"])
def test_only_the_question_is_left_to_read_in_a_follow_up(make_database, name, saved):
    model = Noting(REPLY, REPLY, name=name)
    with rosesql.connect(make_database(SCHEMA), model) as db, closing(Library(db)) as library:
        chat = library.create(clarify=False) if saved else db.conversation(clarify=False)
        chat.ask(SETTLED)
        assert not model.requests
        ahead = text(model.ahead[0])
        chat.ask(OPEN)
    assert text(model.requests[0]) == ahead + OPEN


def test_every_conversation_of_a_free_writer_begins_with_the_whole_schema(make_database):
    model = Noting(*[REPLY] * 4, name="qwen3-4b")
    with rosesql.connect(make_database(SCHEMA), model) as db:
        first, second = db.conversation(clarify=False), db.conversation(clarify=False)
        ahead = text(model.ahead[0])
        first.ask(SETTLED)
        first.ask(OPEN)
        second.ask("What is the crew of the ships with a tonnage above 200?")
    assert "harbour(id, name, berths)" in ahead
    assert [text(request).startswith(ahead) for request in model.requests] == [True, True]


def test_the_fronts_that_ask_about_a_word_are_read_ahead_too():
    model = Noting("salary", "yes", "yes")
    with rosesql.connect(None, model) as db:
        db.conversation().ask("What is the highest stipend?")
    asked = [request.messages[: request.fixed_messages] for request in model.requests]
    assert asked[:2] == [opening.messages for opening in model.ahead[1:]]


def test_a_program_reads_nothing_ahead_and_a_person_at_a_terminal_does(make_database, monkeypatch):
    reader = Reader()
    monkeypatch.setattr(databases, "load_model", lambda *choice: reader)
    with rosesql.connect(make_database(SCHEMA)) as db:
        db.load_model()
        chat = db.conversation()
        chat.ask("How many harbours are there?")
        databases.expect_typing(db)
        assert "harbours" not in text(reader.was_read.get(timeout=30))
        chat.ask(SETTLED)
        while SETTLED not in (read := text(reader.was_read.get(timeout=30))):
            pass
    assert "tonnage > 200" in read


def test_a_server_reads_ahead_once_its_model_has_loaded(make_database):
    loaded = Queue()
    model = SharedModel(loaded.get)
    loaded.put(reader := Reader())
    model.load_in_background()
    with closing(model), rosesql.connect(make_database(SCHEMA), model) as db:
        db.conversation()
        assert "vineyard" in text(reader.was_read.get(timeout=30))
