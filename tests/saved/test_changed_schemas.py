import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from saved_support import SHOP, act, ask, chip, opened, point

from rosesql.errors import InputError


def alter(path, script):
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(script)


@pytest.mark.parametrize(
    ("change", "question", "says"),
    [
        ("ALTER TABLE sales DROP channel", "total amount by channel", "sales.channel is gone"),
        ("DROP TABLE regions", "list the regions", "The table regions is gone"),
    ],
)
def test_it_opens_says_what_is_gone_and_goes_on(make_database, change, question, says):
    path = make_database(SHOP)
    with opened(path) as library:
        chat = library.create()
        ask(chat, "How many customers are in Norway?")
        old = ask(chat, question)
    alter(path, change)
    with opened(path) as library:
        chat = library.open(chat.id)
        [sentence] = chat.misfits()
        assert says in sentence
        assert "turn 2" in sentence
        turn = chat.turns()[1].to_dict()
        assert (turn["rows"], turn["pointable"]) == (old["rows"], [])
        assert not any(each["removable"] for each in turn["chips"])
        for use in (lambda: chat.reply(1), lambda: point(chat, old, old["rows"][0][0])):
            with pytest.raises(InputError, match=says):
                use()
        assert ask(chat, "How many sales are there?")["rows"] == [[8]]
        assert ask(chat, "And in Chile?", after=0)["rows"] == [[1]]


def test_a_star_that_has_grown_cannot_be_pointed_at(make_database):
    path = make_database(SHOP)
    with opened(path) as library:
        chat = library.create()
        old = ask(chat, "list the regions")
    alter(path, "ALTER TABLE regions ADD code")
    with opened(path) as library, pytest.raises(InputError, match="cannot narrow"):
        point(library.open(chat.id), old, "North")


def test_a_column_hidden_since_is_not_shown_again(make_database):
    path = make_database(f"{SHOP} CREATE VIEW contacts AS SELECT id, email AS way FROM customers;")
    with opened(path) as library:
        chat = library.create()
        ask(chat, "total amount by channel")
        act(chat, "sql", sql="SELECT way FROM contacts")
        one = point(chat, ask(chat, "list the customers"), "bo@secret.example")
        ask(chat, "why?")
        counted = ask(chat, "how many of them are there?")
        act(chat, "remove", at=chip(counted, "email")["at"])
        assert "secret" in json.dumps(one)
    Path(f"{path}.glossary").write_text("hide customers.email")
    with opened(path) as library:
        chat = library.open(chat.id)
        assert any("now hides customers.email" in each for each in chat.misfits())
        for line in ("why?", "undo", "why?", "undo", "no"):
            ask(chat, line)
        act(chat, "revisit", after=6)
        ask(chat, "why?", after=3)
        assert "secret" not in json.dumps([turn.to_dict() for turn in chat.turns()])
        assert chat.turns()[0].to_dict()["rows"]
        with pytest.raises(InputError, match="now hides"):
            act(chat, "revisit", after=3)
