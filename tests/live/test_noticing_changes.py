"""A database that is open follows its file, its schema and its glossary."""

import math
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas
import pytest
from scratch import scratch_database

import rosesql
from rosesql.database import pipeline_of
from rosesql.live import source as live
from rosesql.saved import Library

SHOP = """CREATE TABLE orders (id INTEGER PRIMARY KEY, city TEXT, amount INT, card TEXT);
INSERT INTO orders VALUES (1, 'Oslo', {}, 'secret'), (2, 'Lima', 5, 'secret');"""
TOTAL, CARDS = "SELECT SUM(amount) FROM orders", "SELECT card FROM orders"


def change(path, script):
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(script)


def glossary(path, text):
    Path(f"{path}.glossary").write_text(text)


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    """A change of rows alone does not have the source opened anew."""
    monkeypatch.setattr(live, "_rest", lambda _, times: math.inf if times > 10 else 0)


@pytest.fixture
def path(make_database):
    return make_database(SHOP.format(10))


@pytest.fixture
def database(path):
    with rosesql.connect(path, max_rows=1) as database:
        yield database


@pytest.mark.parametrize("put", [os.replace, shutil.copyfile])
def test_a_file_that_is_replaced(database, path, make_database, put):
    chat = database.conversation()
    assert chat.use_sql(TOTAL).rows == [[15]]
    put(make_database(SHOP.format(70)), path)
    assert chat.use_sql(TOTAL).rows == database.sql(TOTAL).rows == [[75]]
    assert list(chat.use_sql("SELECT amount FROM orders").to_pandas()["amount"]) == [70, 5]


def test_a_link_that_is_pointed_elsewhere(path, make_database, tmp_path):
    (link := tmp_path / "current.sqlite").symlink_to(path)
    with rosesql.connect(link) as database:
        link.unlink()
        assert "cannot be read" in database.sql(TOTAL).message
        link.symlink_to(make_database(SHOP.format(70)))
        assert database.sql(TOTAL).rows == [[75]]


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_column_that_is_renamed(engine):
    with scratch_database(engine) as scratch:
        scratch.execute(*SHOP.format(10).split("\n"))
        with rosesql.connect(scratch.url) as database:
            chat = database.conversation()
            chat.use_sql(TOTAL)
            scratch.execute("ALTER TABLE orders RENAME COLUMN amount TO paid")
            reply = chat.use_sql("SELECT SUM(paid) FROM orders")
            assert (reply.rows, bool(reply.state)) == ([[15]], True)
            assert (chat.undo(), chat.undo()) == (True, False)


def test_new_rows_are_indexed_where_that_is_quick(database, path, monkeypatch):
    def cities():
        knowledge = pipeline_of(database).knowledge
        return set(knowledge.values.of(knowledge.catalog["orders"].column("city")))

    before = pipeline_of(database)
    change(path, "INSERT INTO orders VALUES (3, 'Pune', 1, '')")
    assert (pipeline_of(database) is before, database.sql(TOTAL).rows) == (True, [[16]])
    monkeypatch.setattr(live, "_rest", lambda *_: 0)
    assert cities() == {"Oslo", "Lima", "Pune"}
    assert pipeline_of(database) is pipeline_of(database)


def test_a_hide_that_is_added_holds_at_once_everywhere(database, path):
    with closing(Library(database)) as library:
        chat, saved = database.conversation(), library.create()
        earlier = chat.use_sql(CARDS)
        saved.act({"type": "sql", "sql": CARDS})
        glossary(path, "hide orders.card")
        with pytest.raises(rosesql.RoseSQLError, match="hides"):
            earlier.to_arrow()
        assert [database.sql(CARDS).kind, chat.use_sql(CARDS).kind] == ["error", "error"]
        saved.act({"type": "sql", "sql": CARDS})
        assert "secret" not in str([turn.to_dict() for turn in saved.turns()])
        assert "card" not in str(library.schema())
        glossary(path, "")
        assert chat.use_sql(CARDS).rows == [["secret"]]


def test_a_glossary_with_a_mistake_stops_every_query_until_it_is_mended(database, path):
    chat = database.conversation()
    glossary(path, "hide orders.crad")
    for reply in (database.sql(CARDS), chat.use_sql(CARDS)):
        assert (reply.kind, "Did you mean card?" in reply.message) == ("error", True)
    glossary(path, "hide orders.card")
    assert chat.use_sql(TOTAL).rows == [[15]]


def test_a_hidden_column_is_not_shown_by_renaming_it(database, path):
    glossary(path, "hide orders.card")
    database.sql(TOTAL)
    change(path, "ALTER TABLE orders RENAME COLUMN card TO pan")
    assert "no column orders.card" in database.sql("SELECT pan FROM orders").message


def test_another_working_folder_sheds_no_glossary(path, monkeypatch):
    glossary(path, "hide orders.card")
    monkeypatch.chdir(path.parent)
    with rosesql.connect(path.name) as database:
        monkeypatch.chdir(path.parent.parent)
        change(path, "CREATE TABLE more (a)")
        assert [database.sql(sql).kind for sql in (TOTAL, CARDS)] == ["answer", "error"]


def test_a_stream_outlasts_the_source_that_it_began_on(database, path):
    rows = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 15000) SELECT i FROM n"
    batches = pipeline_of(database).source.stream(rows)
    first = next(batches)
    glossary(path, "hide orders.card")
    database.sql(TOTAL)
    assert sum(len(batch.rows) for batch in (first, *batches)) == 15000


def test_frames_follow_their_glossary_and_stay_as_they_were_copied(tmp_path):
    frame = pandas.DataFrame({"amount": [10, 5], "card": ["a", "b"]})
    (file := tmp_path / "terms").write_text("")
    with rosesql.connect({"orders": frame}, glossary=file) as database:
        frame["amount"] = 0
        file.write_text("hide orders.card")
        assert (database.sql(TOTAL).rows, database.sql(CARDS).kind) == ([[15]], "error")
