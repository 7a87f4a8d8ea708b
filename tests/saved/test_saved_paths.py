"""A path can be edited by its chip, saved as a report, and held against the schema."""

import sqlite3
from contextlib import closing

import pytest
from saved_support import act, ask, opened
from scripted import ScriptedModel

NETWORK = """
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE follows (follower_id INTEGER REFERENCES people, followed_id INTEGER REFERENCES people);
INSERT INTO people VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cleo'), (4, 'Dev');
INSERT INTO follows VALUES (1, 2), (2, 3), (3, 4);
"""
DEEP = "Who does Ada follow, directly or not?"
ONE_STEP = "Who does Ada follow?"
ADA = "(SELECT id FROM people WHERE name = 'Ada')"
CONDITIONS = {
    DEEP: f"reachable(id, follows.follower_id, follows.followed_id, {ADA})",
    ONE_STEP: f"id IN (SELECT followed_id FROM follows WHERE follower_id IN {ADA})",
}


def network(path):
    replies = {said: f"SELECT name FROM people WHERE {where}" for said, where in CONDITIONS.items()}
    return opened(path, ScriptedModel(table=replies))


@pytest.mark.parametrize(
    ("question", "rows"), [(DEEP, [["Cleo"], ["Dev"]]), (ONE_STEP, [["Cleo"]])]
)
def test_the_chip_edits_where_a_path_starts(make_database, question, rows):
    with network(make_database(NETWORK)) as library:
        chat = library.create()
        [path] = [chip for chip in ask(chat, question)["chips"] if chip["role"] == "filtered"]
        assert path["editor"]["values"] == ["Ada"]
        assert path["evidence"] == 'You said "Ada".'
        edited = act(library.open(chat.id), type="edit", at=path["at"], values=["Bo"])
        assert (edited["rows"], len(edited["changes"]["changed"])) == (rows, 1)
        assert len(act(chat, type="remove", at=path["at"])["rows"]) == 4


def test_a_report_takes_another_start(make_database, tmp_path):
    with network(make_database(NETWORK)) as library:
        database = library._database
        report = database.save_report(database.conversation().ask(DEEP), tmp_path / "reach.toml")
        assert database.run_report(report, person_name="Cleo").rows == [["Dev"]]


def test_a_saved_path_knows_the_columns_that_it_walks(make_database):
    path = make_database(NETWORK)
    with network(path) as library:
        chat = library.create()
        state = ask(chat, DEEP)["state"]
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("ALTER TABLE follows RENAME followed_id TO idol_id")
    with network(path) as library:
        [misfit] = library.open(chat.id).misfits()
        assert "follows.followed_id is gone" in misfit
        assert library._database.conversation().use_state(state).kind == "error"
