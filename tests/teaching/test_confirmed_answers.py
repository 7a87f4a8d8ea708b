import json
import os
from datetime import date
from pathlib import Path

import pytest
from scripted import ScriptedModel, text_of

import rosesql

TOWNS = """
CREATE TABLE towns (id INTEGER PRIMARY KEY, name TEXT, area INTEGER, population INTEGER);
INSERT INTO towns VALUES (1,'Ayr',90,10),(2,'Bude',20,70);
"""
BY = "SELECT name FROM towns ORDER BY {} DESC LIMIT 1".format
BIGGEST = f"EITHER {BY('area')} OR {BY('population')}"
REPLIES = dict.fromkeys(["Which town is the biggest?", "which town is the biggest"], BIGGEST)
# As format 1 writes it. Every later release must read this line.
FORMAT_1 = {
    "version": 1,
    "database": "towns.sqlite",
    "question": "Which town is the biggest?",
    "before": None,
    "query": {
        "kind": "block",
        "shown": [{"expression": {"kind": "field", "source": "towns", "column": "name"}}],
        "sources": [{"name": "towns", "table": "towns"}],
        "order": [
            {
                "expression": {"kind": "field", "source": "towns", "column": "population"},
                "descending": True,
            }
        ],
        "limit": 1,
    },
    "must_match": [],
}


@pytest.fixture
def confirmed(make_database):
    path = make_database(TOWNS)
    with rosesql.connect(path, ScriptedModel(table=REPLIES)) as database:
        chat = database.conversation()
        assert not chat.confirm()
        assert chat.ask("Which town is the biggest?").kind == "clarify"
        assert chat.ask("population").rows == [["Bude"]]
        assert chat.confirm()
    [saved] = Path(os.environ["ROSESQL_HOME"], "examples").iterdir()
    return path, saved


def ask_anew(path, question="which town is the biggest", model=None):
    with rosesql.connect(path, model or ScriptedModel(table=REPLIES)) as database:
        return database.conversation().ask(question)


def test_the_same_question_gets_the_confirmed_answer(confirmed):
    reply = ask_anew(confirmed[0], model=(model := ScriptedModel()))
    assert (reply.rows, reply.confidence, model.requests) == ([["Bude"]], "given", [])


def test_another_database_does_not(confirmed, make_database):
    assert ask_anew(make_database(TOWNS)).kind == "clarify"


def test_a_like_question_is_guided_by_it(confirmed):
    model = ScriptedModel("SELECT name FROM towns ORDER BY population LIMIT 1")
    ask_anew(confirmed[0], "Which town is the smallest?", model)
    assert "ORDER BY population DESC" in text_of(model.requests[0])


def test_format_1_is_what_is_written_and_read(confirmed):
    path, saved = confirmed
    assert (
        FORMAT_1.items() <= (json.loads(saved.read_text()) | {"database": "towns.sqlite"}).items()
    )
    saved.write_text(
        f'{{"version": 1, "cut off\r\n{json.dumps(FORMAT_1)}\r\n', encoding="utf-8-sig"
    )
    assert ask_anew(path).rows == [["Bude"]]


def test_a_newer_format_asks_for_an_upgrade(confirmed):
    path, saved = confirmed
    saved.write_text(json.dumps(FORMAT_1 | {"version": 2}))
    assert "Upgrade rosesql" in ask_anew(path).message


def test_it_is_not_used_once_its_column_is_hidden(confirmed):
    path, _ = confirmed
    path.with_name(f"{path.name}.glossary").write_text("hide towns.population\n")
    model = ScriptedModel(table=REPLIES)
    assert ask_anew(path, model=model).rows == [["Ayr"]]
    assert "population" not in text_of(model.requests[0])


def test_a_confirmed_follow_up_holds_only_after_the_same_state():
    with rosesql.connect(None, model := ScriptedModel()) as database:
        for asked_again in (False, True):
            chat = database.conversation()
            chat.ask("How many customers are in Germany?")
            assert (chat.ask("And in France?").confidence == "given") == asked_again
            assert chat.confirm()
        model.requests.clear()
        assert database.conversation().ask("And in France?").confidence != "given"
    assert model.requests


def test_one_that_rests_on_the_day_is_read_again(make_database):
    path = make_database(
        "CREATE TABLE tasks (id INTEGER PRIMARY KEY, due DATE);"
        "INSERT INTO tasks VALUES (1, '2025-01-05'), (2, '2025-06-05');"
    )
    table = {"How many tasks are overdue?": "SELECT count(*) FROM tasks WHERE due < 'today'"}
    with rosesql.connect(path, ScriptedModel(table=table)) as database:
        for month, overdue in ((3, 1), (9, 2)):
            chat = database.conversation(today=date(2025, month, 1))
            assert chat.ask(*table).rows == [[overdue]]
            assert chat.confirm()


def test_a_file_of_trajectories_shows_no_hidden_column(make_database, tmp_path):
    path, file = make_database(TOWNS), tmp_path / "worked.json"
    turn = {"utterance": "Which town is the biggest?", "query": BY("population")}
    file.write_text(json.dumps([{"interaction": [turn]}]))
    for hidden, is_shown in (("area", True), ("population", False)):
        path.with_name(f"{path.name}.glossary").write_text(f"hide towns.{hidden}\n")
        model = ScriptedModel(table={turn["utterance"]: "SELECT name FROM towns"})
        with rosesql.connect(path, model, trajectories=file) as database:
            database.conversation().ask(turn["utterance"])
        assert (BY("population") in text_of(model.requests[0])) == is_shown
