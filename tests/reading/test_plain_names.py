"""Words that are spelled like no name: a cryptic name's plain reading, or one of like meaning."""

import pytest
from scripted import ScriptedModel, text_of

import rosesql
from rosesql.models.embedder import BagOfWords, load_embedder

LEDGER = """
CREATE TABLE WOHDR (WONR INTEGER PRIMARY KEY, LBRHRS REAL, AUSSCHSS INTEGER, SCRTCD TEXT);
CREATE TABLE VNDMST (VNDNR INTEGER PRIMARY KEY, VNDNM TEXT);
INSERT INTO WOHDR VALUES (1, 2.5, 4, 'x'), (2, 1, 7, 'y');
"""
TABLES = "wohdr: work order\nvndmst: vendor"
COLUMNS = "wonr: work order number\nlbrhrs: labor hours\nausschss: scrap"
QUESTION, TOTAL = "Total scrap of the work orders", "SELECT sum(ausschss) FROM wohdr"


@pytest.fixture(autouse=True)
def english():
    if isinstance(load_embedder(), BagOfWords):
        pytest.skip("The embedder cannot be fetched.")


def test_names_are_spelled_out_once_and_only_for_the_tables_in_question(make_database):
    path, model = make_database(LEDGER), ScriptedModel(TABLES, COLUMNS, TOTAL)
    with rosesql.connect(path, model) as database:
        reply = database.conversation().ask(QUESTION)
    assert (reply.rows, reply.confidence) == ([[11]], "high")
    assert "wohdr is work order; vndmst is vendor" in text_of(model.requests[-1])
    assert "columns of wohdr" in text_of(model.requests[1])
    with rosesql.connect(path, later := ScriptedModel(TOTAL)) as database:
        assert database.conversation().ask(QUESTION).confidence == "high"
    assert len(later.requests) == 1


def test_a_hidden_column_is_not_spelled_out(make_database, tmp_path):
    (glossary := tmp_path / "own.glossary").write_text("hide WOHDR.SCRTCD\n")
    model = ScriptedModel(TABLES, COLUMNS, TOTAL)
    with rosesql.connect(make_database(LEDGER), model, glossary=glossary) as database:
        assert database.conversation().ask(QUESTION).rows == [[11]]
    assert not any("scrtcd" in text_of(request).lower() for request in model.requests)


def test_a_reply_that_spells_out_nothing_does_no_harm(make_database):
    model = ScriptedModel("SELECT 1", table={QUESTION: TOTAL})
    with rosesql.connect(make_database(LEDGER), model) as database:
        reply = database.conversation().ask(QUESTION)
    assert (reply.rows, reply.confidence) == ([[11]], "low")


@pytest.mark.parametrize(("word", "confidence"), [("companies", "high"), ("parrots", "low")])
def test_a_word_of_like_meaning_accounts_for_a_table(make_database, word, confidence):
    path = make_database("CREATE TABLE organizations (id); INSERT INTO organizations VALUES (1);")
    with rosesql.connect(path, ScriptedModel("SELECT count(*) FROM organizations")) as database:
        assert database.conversation().ask(f"How many {word}?").confidence == confidence
