"""Each route, used as the page uses it."""

import io
import re
from dataclasses import asdict
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from api_client import holds, last, refusal

from rosesql.web import responses
from rosesql.web.limits import Limits

PER_COUNTRY = "how many customers per country"
IN_GERMANY = "How many customers are in Germany?"
MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def test_words_and_pointing_make_one_conversation(api):
    chat = api.start()
    first = api.ask(chat, "List the names of the products with a price above 1000")
    (chip,) = [chip for chip in first["chips"] if chip["editor"] and "1000" in str(chip["editor"])]
    turns = [
        first,
        api.act(chat, type="edit", at=chip["at"], operator=">", values=["2000"]),
        api.act(chat, type="remove", at=chip["at"]),
        api.act(chat, type="point", row=0, column=0, keep=False),
        api.act(chat, type="revisit", after=0),
        api.act(chat, type="sql", sql="SELECT name FROM products WHERE stock < 50"),
        api.ask(chat, "Who is the best employee?"),
        api.act(chat, type="choose", option=0),
    ]
    assert [len(turn["rows"]) for turn in turns] == [2, 1, 8, 7, 2, 3, 0, 1]
    assert turns[-2]["kind"] == "clarify"
    assert [holds(responses.Turn, turn).number for turn in turns] == list(range(8))
    saved = api.ok("GET", chat)
    assert not holds(responses.Conversation, saved).running
    assert saved["turns"] == turns


def test_a_streamed_turn_is_progress_and_then_the_turn(api):
    chat = api.start()
    with api.streaming(chat, type="ask", text=IN_GERMANY) as events:
        *steps, (name, turn) = events
    assert {(name, *data) for name, data in steps} == {("progress", "message")}
    assert len(steps) > 1
    assert (name, turn["rows"]) == ("turn", [[2]])
    with api.streaming(chat, type="remove", at="filters/9") as events:
        name, data = last(events)
    assert (name, *data) == ("error", "error")


def test_conversations_are_listed_renamed_and_deleted(api):
    older, newer = api.start(), api.start()
    api.ask(newer, IN_GERMANY)
    renamed = holds(responses.Summary, api.ok("PATCH", older, {"title": "<b>Plans</b>"}))
    assert renamed.title == "<b>Plans</b>"
    listed = api.ok("GET", "/conversations")
    assert {(each["source"], each["turns"]) for each in listed} == {("main", 0), ("main", 1)}
    assert api.delete(older).status_code == 204
    assert refusal(api.get(older))[0] == 404
    assert len(api.ok("GET", "/conversations")) == 1


def test_a_source_has_a_schema_and_starters(api):
    (source,) = api.ok("GET", "/sources")
    assert not holds(responses.Source, source).uploaded
    assert len(holds(responses.Schema, api.ok("GET", "/sources/main/schema")).tables) == 6
    assert "List the products" in api.ok("GET", "/sources/main/starters")


def test_an_answer_has_rows_behind_it_a_chart_and_a_confirmation(api):
    chat = api.start()
    turn = api.ask(chat, PER_COUNTRY)
    usa = [row[0] for row in turn["rows"]].index("USA")
    assert len(holds(responses.Reply, api.ok("GET", f"{chat}/turns/0/rows?row={usa}")).rows) == 3
    chart = {"kind": "line", "x": 0, "y": [1], "series": None}
    assert api.ok("PUT", f"{chat}/turns/0/chart", chart)["chart"] == chart
    assert api.ok("GET", chat)["turns"][0]["chart"] == chart
    assert not turn["confirmed"]
    assert api.ok("POST", f"{chat}/turns/0/confirm")["saved"]
    (kept,) = api.ok("GET", chat)["turns"]
    assert (kept["confirmed"], kept["chart"]) == (True, chart)
    (listed,) = api.ok("GET", "/sources/main/confirmed")
    api.ok("DELETE", f"/sources/main/confirmed/{listed['id']}")
    assert not api.ok("GET", chat)["turns"][0]["confirmed"]


ROWS_IN = {
    "csv": lambda response: len(response.text.splitlines()) - 1,
    "json": lambda response: len(response.json()),
    "xlsx": lambda r: openpyxl.load_workbook(io.BytesIO(r.content)).worksheets[0].max_row - 1,
    "parquet": lambda response: (
        pyarrow.parquet.read_metadata(io.BytesIO(response.content)).num_rows
    ),
}


def test_an_export_holds_the_whole_result(start):
    api = start(max_rows=2)
    chat = api.start()
    assert api.ask(chat, "List the names of the employees")["truncated"]
    exports = {ending: api.get(f"{chat}/turns/0/export?format={ending}") for ending in ROWS_IN}
    assert {ROWS_IN[ending](response) for ending, response in exports.items()} == {12}


def test_a_title_stays_text_in_the_name_of_an_export(api):
    chat = api.start()
    api.ask(chat, IN_GERMANY)
    for title, name in {
        '../a"; b\r\nSet-Cookie: c': 'filename="a-b-set-cookie-c.csv"',
        "Åre": "filename=\"answer.csv\"; filename*=UTF-8''%C3%A5re.csv",
        "?!": 'filename="answer.csv"',
    }.items():
        api.ok("PATCH", chat, {"title": title})
        headers = api.get(f"{chat}/turns/0/export").headers
        assert headers["content-disposition"] == f"attachment; {name}"


def test_a_report_is_saved_run_with_other_values_and_deleted(api):
    chat = api.start()
    api.ask(chat, IN_GERMANY)
    saved = api.save_report("By land", chat)
    assert (saved.status_code, holds(responses.Report, saved.json()).source) == (201, "main")
    assert api.ok("GET", "/reports") == [saved.json()]
    assert refusal(api.save_report("By land", chat))[0] == 409
    assert api.save_report("By land", chat, overwrite=True).status_code == 201
    reply = api.ok("POST", "/reports/By land/run", {"values": {"country": ["USA", "Japan"]}})
    assert holds(responses.Reply, reply).rows == [[4]]
    for values in ({"today": "x"}, {"self": "x"}, {"name_or_path": "x"}, {"country": []}):
        assert refusal(api.post("/reports/By land/run", json={"values": values}))[0] == 400
    api.ok("DELETE", "/reports/By land")
    assert refusal(api.post("/reports/By land/run", json={}))[0] == 404


def test_openapi_types_every_route_and_the_manual_names_it(api):
    document = api.get(f"{api.url}/openapi.json").json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            short = re.sub(r"{\w+}", "ID", path.removeprefix("/api/v1"))
            assert f"`{method.upper()} {short}" in re.sub(r"{\w+}", "ID", MANUAL)
            success, failure = operation["responses"].items()
            assert failure[0] == "4XX"
            assert success[0] == "204" or success[1]["content"]
    assert {"Turn", "Chip", "Ask", "Point"} <= document["components"]["schemas"].keys()


@pytest.mark.parametrize(("name", "most"), asdict(Limits()).items())
def test_the_manual_states_each_limit(name, most):
    assert (f"| {most >> 20} MiB" if name.endswith("bytes") else f"| {most} ") in MANUAL
