import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
import vl_convert
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scripted import ScriptedModel

import rosesql
from rosesql import Reply
from rosesql.catalog.schema import Catalog
from rosesql.charts.choice import Chart
from rosesql.charts.result import Result
from rosesql.charts.specification import specification
from rosesql.saved import Library

CASES = tomllib.loads(Path(__file__).with_name("charts.toml").read_text("utf-8"))
# Ten shops, with a sale each in January, February, April and May.
SALES = """CREATE TABLE sales (item TEXT, shop TEXT, sold_on DATE, stars INT, amount INT);
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 39)
    INSERT INTO sales SELECT printf('item %02d', i + 1), char(97 + i % 10),
        date('2024-01-01', (i / 10 + i / 20) || ' months'), 1 + (i + 1) % 3, i + 1 FROM n;
    CREATE TABLE staff (first_name TEXT, last_name TEXT, pay INT);
    INSERT INTO staff VALUES ('Ann', 'Lee', 3), ('Bo', 'Lee', 2), ('Ann', 'Roy', 1);"""
REPLIES = {case["ask"]: case["short"] for case in CASES.values() if "ask" in case}


@pytest.fixture
def path(make_database):
    return make_database(SALES)


@pytest.fixture
def chat(path):
    with (
        rosesql.connect(path, ScriptedModel(table=REPLIES)) as database,
        closing(Library(database)) as library,
    ):
        yield library.create(clarify=False)


def run(chat, sql):
    return chat.act({"type": "sql", "sql": sql}).to_dict()


def drawn(spec):
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def time_axis(image):
    labels = next((g for g in image.iter() if "role-axis-label" in g.get("class", "")), ())
    return [text for text in labels if text.text and text.get("opacity") != "0"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_what_is_drawn(chat, case):
    if "ask" in case:
        turn = chat.act({"type": "ask", "text": case["ask"]}).to_dict()
    else:
        turn = run(chat, case["sql"])
    spec = (chat.set_chart(0, case["chart"]).to_dict() if "chart" in case else turn)["vega_lite"]
    image = drawn(spec)
    [layer] = (g for g in image.iter() if "points_marks" in g.get("class", ""))
    marks, data = [mark.get("aria-label") for mark in layer], spec["data"]["values"]
    found = {
        "kind": spec["description"],
        "first": marks[: len(case.get("first", ()))],
        "last": marks[-len(case.get("last", ())) :],
        "values": [datum["value"] for datum in data[: len(case.get("values", ()))]],
        "runs": [datum["run"] for datum in data],
        "series": next(each["value"] for each in spec["params"] if each["name"] == "names"),
        "title": " ".join(spec["title"]["text"]),
        "axis": [text.text for text in time_axis(image)],
        "notes": spec["usermeta"]["notes"],
    }
    expected = {"notes": []} | {key: case[key] for key in case.keys() & found}
    assert {key: found[key] for key in expected} == expected


BY_SHOP = "SELECT shop, count(*), sum(amount) FROM sales GROUP BY shop"


@pytest.mark.parametrize(
    ("follow_up", "chart"),
    [
        ("SELECT stars, count(*), sum(amount) FROM sales GROUP BY stars", ("line", 0, [2], None)),
        ("SELECT sum(amount), shop, count(*) FROM sales GROUP BY shop", ("line", 1, [0], None)),
        ("SELECT shop, avg(amount) FROM sales GROUP BY shop", ("line", 0, [1], None)),
        (
            "SELECT shop, avg(amount), sum(amount) FROM sales GROUP BY shop",
            ("line", 0, [1], None),
        ),
        ("SELECT sum(amount) FROM sales", ("figure", None, [0], None)),
        ("SELECT shop FROM sales", ("table", None, [], None)),
    ],
)
def test_a_chosen_chart_goes_on_as_far_as_it_fits(chat, follow_up, chart):
    run(chat, BY_SHOP)
    chat.set_chart(0, {"kind": "line", "x": 0, "y": [2]})
    assert run(chat, "SELECT nonsense")["kind"] == "error"
    assert tuple(run(chat, follow_up)["chart"].values()) == chart


def test_a_chart_of_numbers_that_are_gone_gives_way(chat, path):
    run(chat, "SELECT * FROM sales")
    chat.set_chart(0, {"kind": "line", "x": 2, "y": [3]})
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE sales SET stars = NULL")
    turn = chat.act({"type": "revisit", "after": 0}).to_dict()
    assert (turn["chart"]["kind"], turn["vega_lite"]["usermeta"]["chart"]["y"]) == ("table", [4])


ODD = ["", "NULL", "__proto__", "'] + x['", "a\0b\ud800", "2024-13", "2024-01", "1e999", "٣", "二"]
LABELS = st.sampled_from([None, True, 1, 2.5, [1], {"a": 1}, "2024-01-01T10:00:00+02:00", *ODD])
NUMBERS = st.sampled_from([None, 0, -1, 2**70, 1e-9, 1.5e308, "NaN", "12345678901234.123456"])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(LABELS, LABELS, NUMBERS), min_size=1, max_size=9),
    st.sampled_from(["bar", "line", "grid", "waterfall", "figure"]),
    st.booleans(),
)
@example([("constructor", "toString", 1), ("a\0b", "\ud800", 2)], "bar", True)
def test_any_cells_can_be_drawn(rows, kind, has_series):
    reply = Reply("answer", "", columns=["", "\0", "(" * 300], rows=list(map(list, rows)))
    chart = Chart(kind, 0, (2,), 1 if has_series and kind != "waterfall" else None)
    spec = specification(Result(reply.to_dict(), Catalog(())), chart)
    assert drawn(json.dumps(spec, allow_nan=False)).get("viewBox") == "0 0 960 540"
