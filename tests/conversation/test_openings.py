"""What is read ahead has to be how the next prompt really begins."""

from contextlib import closing
from queue import Queue

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from scripted import Noting, ScriptedModel, text_of
from typer.testing import CliRunner

import rosesql
from rosesql import database as databases
from rosesql.cli import app as command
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
    "Only Tern, please": "SELECT name FROM ship WHERE name = 'Tern'",
}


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


def test_typed_words_are_read_with_their_hints_after_the_last_turn(make_database):
    model = Noting(table=REPLIES)
    with rosesql.connect(make_database(SCHEMA), model) as db:
        chat = db.conversation()
        for question in (QUESTION, "Only Tern, please"):
            chat.expect(typed := question.rpartition(" ")[0])
            ahead = text_of(model.ahead)
            chat.ask(question)
            assert ahead.endswith(typed)
            assert text_of(model.requests[-1]).startswith(ahead)
    assert "name = 'Tern'" in ahead


@pytest.mark.parametrize("typed", ["How many berths does each harbour have ", " ", "so " * 999])
def test_a_new_topic_or_no_question_leaves_what_was_read(make_database, typed):
    model = Noting(table=REPLIES)
    with rosesql.connect(make_database(SCHEMA), model) as db:
        (chat := db.conversation()).ask(QUESTION)
        before = model.ahead
        chat.expect(typed)
    assert model.ahead == before


@pytest.mark.parametrize("more_tables", [[57], range(60)], ids=["whole schema", "cut schema"])
def test_a_reopened_conversation_is_read_ahead_whatever_was_asked_meanwhile(
    make_database, more_tables
):
    more = "".join(f"CREATE TABLE cargo_{n} (id INT, weight INT);" for n in more_tables)
    other = "What is the total weight in cargo_57?"
    path = make_database(SCHEMA + more)
    model = Noting(table=REPLIES | {other: "SELECT sum(weight) FROM cargo_57"})
    with rosesql.connect(path, model) as db, closing(Library(db)) as library:
        (chat := library.create()).ask(QUESTION)
    with rosesql.connect(path, model) as db, closing(Library(db)) as library:
        library.create().ask(other)
        (chat := library.open(chat.id)).expect("Only Tern, ")
        ahead = text_of(model.ahead)
        chat.ask("Only Tern, please")
    assert QUESTION in ahead
    assert ahead.endswith("Only Tern,")
    assert text_of(model.requests[-1]).startswith(ahead)


def test_an_idle_conversation_reads_nothing_that_was_hidden_since(make_database):
    path, model = make_database(SCHEMA), Noting(table=REPLIES)
    with rosesql.connect(path, model) as db:
        idle = db.conversation()
        assert "Leith" in text_of(model.ahead)
        path.with_name(f"{path.name}.glossary").write_text("hide harbour.name\n")
        db.conversation().ask(QUESTION)
        idle.expect("Show the ")
    assert "Leith" not in text_of(model.ahead)


def chat_at_a_terminal(path, model, typed, monkeypatch, *options):
    monkeypatch.setattr(databases, "load_model", lambda *choice: model)
    monkeypatch.setattr(command, "is_interactive", lambda: True)
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text(typed)
        done = CliRunner().invoke(command.app, ["chat", "--db", str(path), *options])
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize("options", [[], ["--no-save"]], ids=["saved", "unsaved"])
def test_the_terminal_reads_the_schema_before_a_word_is_typed(make_database, monkeypatch, options):
    chat_at_a_terminal(make_database(SCHEMA), reader := Reader(), "/quit\r", monkeypatch, *options)
    assert "harbour(" in text_of(reader.was_read.get_nowait())


def test_the_terminal_passes_on_each_word_of_a_question_and_none_of_a_command(
    make_database, monkeypatch
):
    model, read = Noting(table=REPLIES), []
    model.read_ahead = lambda opening: read.append(text_of(opening(model)).splitlines()[-1])
    keys = f"{QUESTION}\r/sql SELECT 1\rWhat is their max crew?\r/quit\r"
    chat_at_a_terminal(make_database(SCHEMA), model, keys, monkeypatch)
    assert {"Question: Show the ships", "user: Follow-up: What is their max"} <= {*read}
    assert not any("/sql" in line for line in read)


def test_a_program_reads_nothing_ahead_and_a_person_at_a_terminal_does(make_database, monkeypatch):
    reader = Reader()
    monkeypatch.setattr(databases, "load_model", lambda *choice: reader)
    with rosesql.connect(make_database(SCHEMA)) as db:
        db.load_model()
        chat = db.conversation()
        chat.ask(QUESTION)
        assert reader.was_read.empty()
        databases.expect_typing(db)
        db.conversation().expect()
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
