"""Whatever a release has stored must open whole. Add to `stored/`, but never regenerate it."""

import html
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from vl_convert import vegalite_to_svg

import rosesql
from rosesql.database import pipeline_of
from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.home import home
from rosesql.saved import Library
from rosesql.sources.files.manifest import DataFile
from rosesql.state.roles import from_json, to_json
from rosesql.web.workspace import Workspace

STORED = Path(__file__).with_name("stored")
TODAY = date(2025, 3, 30)
NO_MODEL = "no-such-model.gguf"


def lines_of(name):
    return [json.loads(line) for line in (STORED / name).read_text("utf-8").splitlines()]


def run_script(path, script):
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(script)


def as_json(value):
    return json.loads(json.dumps(value))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The database, its glossary and the home folder, as the release left them."""
    folder = tmp_path.resolve()
    monkeypatch.setenv("ROSESQL_HOME", str(folder / "home"))

    def text(name):
        return (STORED / name).read_text("utf-8").replace("{folder}", str(folder))

    path = folder / "shop.sqlite"
    run_script(path, text("shop.sql"))
    run_script(home() / "conversations.sqlite", text("conversations.sql"))
    places = {
        "shop.sqlite.glossary": folder / "shop.sqlite.glossary",
        "confirmed.jsonl": ConfirmedAnswers(str(path)).path,
    }
    for file in (*STORED.glob("reports/*"), *STORED.glob("uploads/**/*.*")):
        places[file.relative_to(STORED)] = home() / file.relative_to(STORED)
    for name, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(text(name), "utf-8")
    with rosesql.connect(path, NO_MODEL) as database:
        yield database


@pytest.fixture
def chat(shop):
    with closing(Library(shop)) as library:
        [summary] = library.list()
        assert (summary.title, summary.turns) == ("Sales review", 10)
        yield library.open(summary.id)


def test_role_states_give_the_same_rows(shop):
    for case in lines_of("states.jsonl"):
        reply = shop.conversation().use_state(case["state"])
        assert reply.to_dict()["rows"] == case["rows"], case["said"]
        roles = as_json(to_json(from_json(case["state"])))["roles"]
        assert roles == case["state"]["roles"], case["said"]


def test_a_reply_keeps_its_keys(shop):
    stored = json.loads((STORED / "reply.json").read_text("utf-8"))
    reply = as_json(shop.sql("SELECT name FROM regions").to_dict()) | {"seconds": 0.0}
    assert {key: reply[key] for key in stored} == stored


def test_a_conversation_shows_every_turn_as_it_was(chat):
    assert chat.misfits() == []
    for turn, stored in zip(chat.turns(), lines_of("turns.jsonl"), strict=True):
        shown = as_json(turn.to_dict())
        assert {key: shown[key] for key in stored} == stored


def test_its_charts_are_drawn(chat):
    stored = [turn["chart"] for turn in lines_of("turns.jsonl")]
    turns = zip(chat.turns(), stored, strict=True)
    specs = [(turn.to_dict()["vega_lite"], chart) for turn, chart in turns if chart and chart["y"]]
    assert len(specs) == 4
    for spec, chart in specs:
        assert spec["usermeta"]["chart"] == chart
        assert spec["data"]["values"][0]["description"] in html.unescape(vegalite_to_svg(spec))


def test_every_answer_of_a_conversation_runs_again(chat):
    answers = [turn for turn in lines_of("turns.jsonl") if turn["kind"] == "answer"]
    for turn in answers:
        assert chat.reply(turn["number"]).to_dict()["rows"] == turn["rows"], turn["said"]
    assert len(answers) == 7


@pytest.mark.parametrize(
    ("action", "rows"),
    [
        ({"type": "choose", "option": 1, "after": 7}, [[60.375]]),
        ({"type": "point", "row": 1, "column": 0, "after": 2}, [["2024-02", 400]]),
        ({"type": "point", "row": 2, "column": 0, "after": 3}, [["web", 510]]),
        ({"type": "revisit", "after": 5}, [["Desk"]]),
        ({"type": "sql", "sql": "SELECT COUNT(*) FROM sales"}, [[8]]),
    ],
    ids=["an ask-back", "a follow-up", "a branch", "a defined metric", "the end"],
)
def test_a_conversation_goes_on_from(chat, action, rows):
    assert chat.act(action).to_dict()["rows"] == rows


def test_a_conversation_remembers_its_turns_and_metrics(chat):
    memory = chat._start(None).conversation.responder.memory
    assert [phrase for phrase, _ in memory.metrics] == ["margin"]
    asked = [turn.question for turn in memory.turns]
    assert asked[:2] == ["Total amount by month in 2024", "by channel instead"]
    assert len(asked) == 6


def test_a_glossary_keeps_every_entry(shop):
    knowledge = pipeline_of(shop).knowledge
    glossary = knowledge.glossary
    assert glossary.descriptions == {("sales", "amount"): "What was paid, in euros"}
    assert glossary.synonyms == {("customers", None): ("clients", "buyers")}
    assert (list(glossary.metrics), list(glossary.filters)) == (
        ["turnover", "markup"],
        ["online sale"],
    )
    assert knowledge.graph.path(["customers"], "regions")
    assert glossary.hidden == {("customers", "email")}
    assert shop.sql("SELECT email FROM customers").kind != "answer"


def test_confirmed_answers_are_all_read(shop, tmp_path):
    examples = ConfirmedAnswers(str(tmp_path.resolve() / "shop.sqlite")).recent()
    assert [(example.question, bool(example.before)) for example in examples] == [
        (line["question"], bool(line["before"])) for line in lines_of("confirmed.jsonl")
    ]
    assert len(examples) == 3


@pytest.mark.parametrize(
    ("name", "values", "rows"),
    [
        ("best_customers", {}, [["Dunn", 700], ["Lima Foods", 400]]),
        ("best_customers", {"limit": 1}, [["Dunn", 700]]),
        ("web_sales", {"today": date(2024, 6, 1)}, [["2023-12", 60]]),
        ("web_sales", {"channel": "shop", "sold_at": "January 2024"}, [["2024-01", 50]]),
    ],
)
def test_reports_run(shop, name, values, rows):
    assert shop.run_report(name, **{"today": TODAY} | values).rows == rows


def test_an_upload_keeps_its_reading_options_and_conversation(shop):
    def open_file(path, reading):
        return rosesql.connect(path, NO_MODEL, decimal=reading.decimal)

    with closing(Workspace("", shop, open_file)) as workspace:
        [upload] = workspace.uploads.kept()
        assert (upload.name, upload.reading.decimal) == ("shops.csv", "comma")
        library = workspace.source(upload.id).library
        [summary] = library.list()
        assert library.open(summary.id).reply(0).rows == [[6750]]

        [(file, path)] = workspace.uploads.files(upload)
        workspace.change(upload, [(file, path), (DataFile("more.csv", file.reading), path)])
        assert workspace.chat(summary.id)[1].reply(0).rows == [[6750]]
