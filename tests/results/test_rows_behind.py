"""The rows behind a figure are that figure's, and add up to it."""

import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from five_engines import copy_of
from scratch import ENGINES
from scripted import ScriptedModel

import rosesql

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "rows_behind.toml").read_text("utf-8"))["case"]
BY_YEAR, BY_MONTH = ((case["ask"], case["model"]) for case in CASES[:2])


@pytest.fixture(scope="module", params=ENGINES)
def url(request):
    with closing(sqlite3.connect(":memory:")) as original:
        original.executescript((HERE / "shop.sql").read_text("utf-8"))
        with copy_of(original, request.param) as loaded:
            yield loaded.url


def ids(reply):
    at = next(
        at
        for at, name in enumerate(reply.columns)
        if name in ("id", "row_key", "customer_id", "member")
    )
    return sorted(int(row[at]) for row in reply.rows)


def test_each_figure_has_its_own_rows_on_every_engine(url):
    model = ScriptedModel(table={case["ask"]: case["model"] for case in CASES})
    with rosesql.connect(url, model, glossary=HERE / "shop.glossary") as database:
        found, expected = [], []
        for case in CASES:
            chat = database.conversation(clarify=False)
            assert chat.ask(case["ask"]).kind == "answer"
            for row, column, own, said in case["figures"]:
                reply = chat.rows_behind(row, column)
                assert reply.kind == "answer", (case["ask"], column, reply.message)
                found.append((case["ask"], ids(reply), reply.message.partition(". ")[2]))
                expected.append((case["ask"], own, said))
    assert found == expected


def test_a_figure_is_named_in_words(asked):
    chat, _ = asked(*BY_YEAR)
    brazil = chat.ask("Show the rows behind Brazil in 2024")
    assert (ids(brazil), brazil.columns[:2]) == ([5, 7], ["country", "amount"])
    assert brazil.message.startswith("The rows behind Brazil, column in_2024.")
    assert ids(chat.ask("Show the rows behind 2023")) == [1, 2, 3, 4]
    assert "Choose from: country, " in chat.rows_behind(0, "profit").message
    chat, _ = asked(*BY_MONTH)
    assert ids(chat.ask("the rows behind the running total of December")) == [1, 2, 3, 4]


def test_rows_past_the_cut_are_counted_added_and_exported(asked, shop_file, model, tmp_path):
    with rosesql.connect(shop_file, model, max_rows=2) as database:
        reply = asked("Fees", "SELECT fees FROM invoices", database)[0].rows_behind()
        assert "There are 7, and value adds up to 15.25. The result was cut" in reply.message
        assert reply.export(tmp_path / "all.csv") == 7


def test_it_says_when_the_data_has_changed(asked, shop_file):
    chat, _ = asked(*BY_YEAR)
    assert "changed" not in chat.rows_behind().message
    with closing(sqlite3.connect(shop_file)) as raw, raw:
        raw.execute("UPDATE invoices SET amount = 5 WHERE id = 1")
    changed = "adds up to 15.3. The data has changed since the answer, which had 10.4."
    assert chat.rows_behind(0, 1).message.endswith(changed)
    assert "changed" not in chat.rows_behind(0, 2).message
    assert "changed" in chat.rows_behind().message
