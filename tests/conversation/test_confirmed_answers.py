import json
import os
from pathlib import Path

import pytest
from scripted import ScriptedModel

import rosesql

TOWNS = """
CREATE TABLE towns (id INTEGER PRIMARY KEY, name TEXT, area INTEGER, population INTEGER);
INSERT INTO towns VALUES (1,'Ayr',90,10),(2,'Bude',20,70);
"""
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
    with rosesql.connect(path, ScriptedModel()) as database:
        chat = database.conversation()
        assert not chat.confirm()
        assert chat.ask("Which town is the biggest?").kind == "clarify"
        assert chat.ask("population").rows == [["Bude"]]
        assert chat.confirm()
    [saved] = Path(os.environ["ROSESQL_HOME"], "examples").iterdir()
    return path, saved


def ask_anew(path, question="which town is the biggest", model=None, **options):
    with rosesql.connect(path, model or ScriptedModel(), **options) as database:
        return database.conversation(clarify=not model).ask(question)


def test_the_same_question_gets_the_confirmed_answer(confirmed):
    assert ask_anew(confirmed[0]).rows == [["Bude"]]


def test_another_database_does_not(confirmed, make_database):
    assert ask_anew(make_database(TOWNS)).kind == "clarify"


def test_a_like_question_is_guided_by_it(confirmed):
    model = ScriptedModel("SELECT name FROM towns ORDER BY population LIMIT 1")
    ask_anew(confirmed[0], "Which town is the smallest?", model, decoding="free")
    assert "ORDER BY population DESC" in model.requests[0].messages[-1]["content"]


def test_format_1_is_what_is_written_and_read(confirmed):
    path, saved = confirmed
    assert json.loads(saved.read_text()) | {"database": "towns.sqlite"} == FORMAT_1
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
    assert ask_anew(path).rows == [["Ayr"]]
