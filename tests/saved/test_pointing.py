import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from five_engines import copy_of
from row_sets import same_rows
from saved_support import SHOP, TODAY, act, ask, chip, opened, point
from scripted import ScriptedModel

from rosesql.errors import InputError

CASES = tomllib.loads(Path(__file__).with_name("pointing.toml").read_text())["case"]


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def shop(request):
    with closing(sqlite3.connect(":memory:")) as raw:
        raw.executescript(SHOP)
        with copy_of(raw, request.param) as loaded:
            yield loaded.url, raw


@pytest.fixture
def chat(make_database):
    with opened(make_database(SHOP)) as library:
        yield library.create(today=TODAY)


def take(step, chat, last):
    for kind in step.keys() & {"only", "not"}:
        return point(chat, last, None if step[kind] == "NULL" else step[kind], kind == "only")
    for kind in step.keys() & {"remove", "edit"}:
        fields = {name: step[name] for name in step.keys() & {"operator", "values"}}
        return act(chat, kind, at=chip(last, step[kind])["at"], **fields)
    return ask(chat, step["ask"]) if "ask" in step else act(chat, "sql", sql=step["sql"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_pointing(case, shop):
    (url, raw), model, turn = shop, ScriptedModel(), None
    with opened(url, model) as library:
        chat = library.create(today=TODAY)
        for step in case["steps"]:
            model.requests.clear()
            turn = take(step, chat, turn)
            seen = f"{step}: {turn['message']} {turn['sql']}"
            assert turn["kind"] == "answer", seen
            assert "ask" in step or not model.requests
            if "rows" in step:
                assert same_rows(turn["rows"], raw.execute(step["rows"])), seen
            assert turn["said"] == step.get("said", turn["said"])
            assert step.get("says", "") in turn["reading"]
            assert "never_joins" not in step or "JOIN" not in turn["sql"], seen
            filters = sum(each["role"] == "filtered" for each in turn["chips"])
            assert filters == step.get("filters", filters), seen


@pytest.mark.parametrize(
    ("question", "words", "operator", "values", "error"),
    [
        ("sales with amount above 50", "amount is", ">", ["abc"], '"abc" is not a number'),
        ("sales with amount above 50", "amount is", ">", ["1,5"], "not a number"),
        ("sales with amount above 50", "amount is", ">", ["1e999"], "not a number"),
        ("sales with amount above 50", "amount is", ">", [], "Give a value"),
        ("sales with amount above 50", "amount is", "between", ["1"], "two values"),
        ("sales with amount above 50", "amount is", "; DROP", ["1"], "Choose an operator"),
        ("sales in 2024", "sold at", "between", ["abc", "2024-01-01"], '"abc" is not a date'),
        ("sales in 2024", "sold at", "<", ["2024-02-30"], "not a date"),
        ("sales in 2024", "sold at", "between", ["2024-02-01", "2024-01-01"], "ends before"),
        (
            "Which 2 customers have the highest total amount?",
            "first 2",
            "=",
            ["0"],
            "number of rows",
        ),
        (
            "Which 2 customers have the highest total amount?",
            "sort",
            "sideways",
            [],
            "ascending or descending",
        ),
        (
            "Which 2 customers have the highest total amount?",
            "show",
            "=",
            ["x"],
            "cannot be edited",
        ),
    ],
)
def test_a_bad_edit_says_why_and_saves_nothing(chat, question, words, operator, values, error):
    at = chip(ask(chat, question), words)["at"]
    with pytest.raises(InputError, match=error):
        act(chat, "edit", at=at, operator=operator, values=values)
    assert chat.summary().turns == 1


@pytest.mark.parametrize(
    ("action", "error"),
    [
        ({"type": "remove", "at": "sources/0"}, "cannot do without"),
        ({"type": "remove", "at": "filters/7"}, "no such part"),
        ({"type": "point", "row": 0, "column": 0}, "cannot narrow"),
        ({"type": "point", "row": 9, "column": 0}, "Choose one of them"),
    ],
)
def test_what_cannot_be_pointed_at(chat, action, error):
    assert ask(chat, "How many sales are there?")["pointable"] == []
    with pytest.raises(InputError, match=error):
        chat.act(action)


def test_a_row_is_the_one_that_was_seen_although_the_data_has_changed(make_database):
    path = make_database(SHOP)
    with opened(path) as library, closing(sqlite3.connect(path)) as raw:
        chat = library.create()
        turn = ask(chat, "total amount by customer")
        with raw:
            raw.execute("DELETE FROM sales WHERE customer_id = 1")
            raw.execute("UPDATE sales SET amount = 1 WHERE customer_id = 4")
        assert point(chat, turn, "Cy Dunn")["rows"] == [["Cy Dunn", 1]]
        assert [row[0] for row in chat.rows_behind(0, 3).rows] == ["Cy Dunn"]


def test_chips_tell_what_was_kept_and_why(chat):
    ask(chat, "total amount of sales in Norway")
    turn = ask(chat, "and in Peru?")
    assert {each["label"]: each["status"] for each in turn["chips"]} == {
        "from sales": "kept",
        "with customers": "kept",
        "show total sale amount": "kept",
        "customer country is 'Peru'": "changed",
    }
    country = chip(turn, "Peru")
    assert country["evidence"] == 'You said "Peru".'
    assert country["editor"]["values"] == ["Peru"]
    assert country["editor"]["suggestions"] == ["Chile", "Norway", "Peru"]
    assert {each["status"] for each in ask(chat, "list the regions")["chips"]} == {"new"}


def test_a_group_keeps_its_name(chat):
    turn = act(chat, "sql", sql="SELECT id, name, country, count(*) FROM customers GROUP BY id")
    shown = [each["removable"] for each in turn["chips"] if each["role"] == "shown"]
    assert shown == [True, False, True, True]


def test_a_chip_can_be_removed_after_asking_why(chat):
    at = chip(ask(chat, "total amount of sales in Norway"), "Norway")["at"]
    assert ask(chat, "why?")["chips"] == []
    assert act(chat, "remove", at=at)["rows"] == [[1350]]
