import os
import re
from pathlib import Path

import pytest

GERMANY = "How many customers are in Germany?"
PEOPLE = """CREATE TABLE people (name TEXT, pin TEXT);
INSERT INTO people VALUES ('Ann', 'open sesame'), ('Bo' || char(10) || 'Lee', 'swordfish')"""


def listed(rosesql):
    return rosesql("conversations", "list", "--json").objects[0]["conversations"]


def start(rosesql, *lines, flags=()):
    run = rosesql("chat", *flags, stdin="\n".join(lines))
    return re.search(r"--resume (\w+)", run.out)[1]


def test_a_chat_is_saved_resumed_renamed_and_deleted(rosesql, model, tmp_path):
    id = start(rosesql, GERMANY)
    lines = f"/export {tmp_path / 'last.csv'}\nAnd in Japan?\nwhy?"
    run = rosesql("chat", "--resume", id, stdin=lines)
    assert f"> {GERMANY}" in run.out
    assert "Wrote 1 row" in run.out
    assert "country = 'Japan'" in run.out
    assert """Country is 'Japan': you said "Japan".""" in run.out.splitlines()
    assert rosesql("conversations", "rename", id, "[red]Asia\x1b[2J").status == 0
    [shown] = rosesql("conversations", "show", id, "--json").objects
    assert [turn["said"] for turn in shown["turns"]] == [GERMANY, "And in Japan?", "why?"]
    for arguments in (["list"], ["show", id]):
        text = rosesql("conversations", *arguments).out
        assert "[red]Asia" in text
        assert "\x1b" not in text
    assert "Deleted" in rosesql("conversations", "delete", id).out
    assert listed(rosesql) == []


def test_only_what_was_asked_is_saved_and_new_starts_another(rosesql, model):
    rosesql("chat", "--no-save", stdin=GERMANY)
    rosesql("chat", stdin="/help\n???")
    assert listed(rosesql) == []
    rosesql("chat", stdin=f"{GERMANY}\n/new\nList the products")
    assert [each["title"] for each in listed(rosesql)] == ["List the products", GERMANY]


def test_a_script_that_resumes_gets_one_object_a_line(rosesql, model):
    run = rosesql("chat", "--json", "--resume", start(rosesql, GERMANY), stdin="And in Japan?")
    assert ["Japan" in reply["sql"] for reply in run.objects] == [True]


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["conversations", "show", "nothing"], 1, "no such conversation"),
        (["chat", "--resume", "nothing"], 1, "no such conversation"),
        (["chat", "--resume", "x", "--no-save"], 2, "leave out --no-save"),
    ],
)
def test_a_wrong_call_says_what_to_do(rosesql, arguments, status, says):
    run = rosesql(*arguments)
    assert (run.status, says in run.err) == (status, True)


def test_show_needs_no_database_and_obeys_the_glossary(rosesql, model, make_database):
    path = make_database(PEOPLE)
    model.replies.append("SELECT * FROM people")
    id = start(rosesql, "list the people", flags=["--db", path])
    assert str(path) in rosesql("chat", "--resume", id).err
    path.unlink()
    assert "swordfish" in rosesql("conversations", "show", id).out
    Path(f"{path}.glossary").write_text("hide People.PIN")
    text = rosesql("conversations", "show", id).out
    assert "now hides people.pin" in text
    assert "swordfish" not in text


def test_a_damaged_store_does_not_stop_the_chat(rosesql, model):
    Path(os.environ["ROSESQL_HOME"], "conversations.sqlite").write_text("rubbish" * 99)
    run = rosesql("chat", stdin=GERMANY)
    assert "will not be saved" in run.out
    assert "country = 'Germany'" in run.out
