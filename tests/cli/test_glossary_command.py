import re
from pathlib import Path

import pytest

SHOP = """
CREATE TABLE owners (id INTEGER PRIMARY KEY, "full name" TEXT, PasswordHash TEXT);
CREATE TABLE pets (token TEXT PRIMARY KEY, owner_id INTEGER);
INSERT INTO owners VALUES (1, 'Ada', 'hunter2'), (2, 'Bo', 'swordfish');
INSERT INTO pets VALUES ('a', 1), ('b', 2), ('c', 2);
"""


@pytest.fixture
def db(make_database):
    return make_database(SHOP)


@pytest.fixture
def glossary(db):
    return Path(f"{db}.glossary")


def test_a_draft_passes_the_check_fresh_and_filled_in(rosesql, db, glossary):
    assert rosesql("glossary", "draft", "--db", db).status == 0
    assert rosesql("glossary", "check", "--db", db).status == 0
    filled = re.sub(r"(?m)^# (?=describe|synonym|join|hide)", "", glossary.read_text())
    assert re.findall(r"(?m)^(?:hide|join).*", filled) == [
        "hide owners.PasswordHash",
        "join pets.owner_id = owners.id",
    ]
    glossary.write_text(re.sub(r"(?m)^hide.*", "", filled).replace(":\n", ": words\n"))
    assert "10 lines in use" in rosesql("glossary", "check", "--db", db).out


def test_a_draft_never_overwrites(rosesql, db):
    before = db.read_bytes()
    run = rosesql("glossary", "draft", "--db", db, "--out", db)
    assert (run.status, db.read_bytes()) == (1, before)
    assert "already exists" in run.err


def test_check_lists_every_error_and_other_commands_stop_at_the_first(rosesql, db, glossary):
    glossary.write_text("describe owner: x\nhide PasswordHash\nnonsense\n")
    check = rosesql("glossary", "check", "--json", "--db", db)
    assert (check.status, [error["line"] for error in check.objects[0]["errors"]]) == (1, [1, 3])
    assert f"{glossary}:3: " in rosesql("glossary", "check", "--db", db).out
    run = rosesql("sql", "--db", db, "SELECT 1")
    (line,) = run.err.splitlines()
    assert (run.status, run.out) == (1, "")
    assert line.startswith(f"{glossary}:1: ")
    assert "rosesql glossary check" in line


@pytest.mark.parametrize(
    "command",
    [["chat"], ["ask", "Hi"], ["sql", "SELECT 1"], ["state", "SELECT 1"], ["schema"], ["doctor"]],
)
def test_a_chosen_glossary_must_exist(rosesql, model, tmp_path, command):
    run = rosesql(*command, "--json", "--glossary", tmp_path / "missing")
    assert run.status == 1
    assert "There is no glossary" in run.out


def test_nothing_shows_a_hidden_column(rosesql, model, db, glossary):
    glossary.write_text(
        'hide PasswordHash\ndescribe owners: Payers\ndescribe "full name": As signed'
    )
    schema = rosesql("schema", "--db", db).out
    (data,) = rosesql("schema", "--json", "--db", db).objects
    chat = rosesql("chat", "--json", "--db", db, stdin="/tables\n/sql SELECT * FROM owners")
    assert "owners: Payers" in schema
    assert "As signed" in schema
    assert [c["description"] for c in data["tables"][0]["columns"]] == [None, "As signed"]
    assert [reply["kind"] for reply in chat.objects] == ["chat", "error"]
    assert not re.search("Password|hunter2", f"{schema}{data}{chat.out}")
