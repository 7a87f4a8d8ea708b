"""What is read ahead has to be how the next prompt really begins."""

from contextlib import closing
from queue import Queue

import pytest
from scripted import ScriptedModel, text_of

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
QUESTION = "Show the ships with a tonnage above 200"
REPLIES = {
    QUESTION: "SELECT name FROM ship WHERE tonnage > 200",
    "What is their max crew?": "SELECT max_crew FROM ship {where}",
}


class Noting(ScriptedModel):
    def read_ahead(self, opening):
        self.ahead = opening(self)


class Reader(ScriptedModel):
    def __init__(self):
        super().__init__(table=REPLIES)
        self.was_read = Queue()

    def read(self, opening):
        self.was_read.put(opening)


@pytest.mark.parametrize("saved", [False, True], ids=["unsaved", "saved"])
def test_every_prompt_begins_with_what_was_read_ahead(make_database, saved):
    model = Noting(table=REPLIES)
    with rosesql.connect(make_database(SCHEMA), model) as db, closing(Library(db)) as library:
        chat = library.create() if saved else db.conversation()
        library.schema()
        for question in REPLIES:
            ahead = text_of(model.ahead)
            assert "harbour(" in ahead
            chat.ask(question)
            assert text_of(model.requests[-1]).startswith(ahead)


def test_a_program_reads_nothing_ahead_and_a_person_at_a_terminal_does(make_database, monkeypatch):
    reader = Reader()
    monkeypatch.setattr(databases, "load_model", lambda *choice: reader)
    with rosesql.connect(make_database(SCHEMA)) as db:
        db.load_model()
        chat = db.conversation()
        chat.ask(QUESTION)
        assert reader.was_read.empty()
        databases.expect_typing(db)
        ahead = text_of(reader.was_read.get(timeout=30))
    assert "harbour(" in ahead
    assert QUESTION not in ahead


def test_a_server_reads_ahead_once_its_model_has_loaded(make_database):
    loaded = Queue()
    model = SharedModel(loaded.get)
    loaded.put(reader := Reader())
    model.load_in_background()
    with closing(model), rosesql.connect(make_database(SCHEMA), model) as db:
        db.conversation()
        assert "harbour(" in text_of(reader.was_read.get(timeout=30))
