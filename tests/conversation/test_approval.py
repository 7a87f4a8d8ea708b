import pytest
from scripted import ScriptedModel

import rosesql
from rosesql.sources.sqlite import SQLiteSource


@pytest.fixture
def talk(monkeypatch):
    """A conversation that approves what `verdicts` says, and every query that then runs."""
    with rosesql.connect(model=ScriptedModel()) as database:
        verdicts, shown, ran = [], [], []
        chat = database.conversation(approve=lambda sql: shown.append(sql) or verdicts.pop(0))
        run = SQLiteSource.run
        monkeypatch.setattr(SQLiteSource, "run", lambda s, q, n: ran.append(q) or run(s, q, n))
        yield chat, verdicts, shown, ran


def test_only_an_approved_query_runs(talk):
    chat, verdicts, shown, ran = talk
    verdicts += [False, True]
    refused = chat.ask("How many employees are there?")
    assert (refused.kind, refused.sql, ran) == ("chat", shown[0], [])
    assert not chat.undo()
    assert chat.ask("How many employees are there?").rows == [[12]]
    assert ran == shown[1:]


def test_options_and_empty_results_run_nothing_of_their_own(talk):
    chat, verdicts, shown, ran = talk
    assert chat.ask("Who is the best employee?").kind == "clarify"
    assert chat.ask("What is the weight of the products?").options
    assert ran == []
    verdicts.append(True)
    assert chat.ask("employees with a salary above 9000000").rows == []
    assert ran == shown


def test_a_plain_turn_runs_one_query(monkeypatch):
    with rosesql.connect(model=ScriptedModel()) as database:
        chat, ran, run = database.conversation(), [], SQLiteSource.run
        monkeypatch.setattr(SQLiteSource, "run", lambda s, q, n: ran.append(q) or run(s, q, n))
        assert [chat.ask("How many employees are there?").sql] == ran
