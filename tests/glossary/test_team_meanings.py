"""What a team means, applied by code whatever the model writes."""

import sqlite3
import tomllib
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from five_engines import copy_of, plain
from scratch import ALL_ENGINES
from scripted import STOOD_IN, ScriptedModel

import rosesql
from rosesql.reports.shelf import summary
from rosesql.saved import Library

FOLDER = Path(__file__).parent
SCRIPT, GLOSSARY = (FOLDER / "team.sql").read_text(), FOLDER / "team.glossary"
CASES = tomllib.loads((FOLDER / "meanings.toml").read_text(encoding="utf-8"))["case"]


@pytest.fixture(scope="module", params=ALL_ENGINES)
def url(request):
    with closing(sqlite3.connect(":memory:")) as original:
        original.executescript(SCRIPT)
        with copy_of(original, request.param) as copy:
            yield copy.url


def test_the_conversations(url):
    with rosesql.connect(url, model := ScriptedModel(), glossary=GLOSSARY) as database:
        # Trino is slow, and only the first case has SQL that other tests do not send it.
        for case in CASES[: 1 if str(url).startswith("trino") else None]:
            chat = database.conversation(today=date(2025, 6, 1))
            for turn in case["turns"]:
                model.table = {turn["ask"]: turn["model"]} if "model" in turn else {}
                reply = chat.ask(turn["ask"])
                seen = f"{turn['ask']} {reply.message} {reply.sql}"
                assert (reply.kind == "answer") == ("rows" in turn), seen
                rows = [["NULL" if cell is None else cell for cell in row] for row in reply.rows]
                assert plain(rows, False) == plain(turn.get("rows", []), False), seen
                assert turn.get("says", "") in reply.message, seen
                assert turn.get("never_says", STOOD_IN) not in reply.message, seen


def test_the_rows_behind_a_month_are_those_of_each_metrics_own_date(make_database):
    ask = "Net takings by month"
    model = ScriptedModel(
        table={ask: "SELECT month(paid_on), net_takings FROM invoices GROUP BY 1"}
    )
    with rosesql.connect(make_database(SCRIPT), model, glossary=GLOSSARY) as database:
        chat = database.conversation()
        at = [month for month, _ in chat.ask(ask).rows].index("2025-03")
        rows = chat.rows_behind(at).rows
    assert sorted(row[-1] for row in rows) == [-10, -5, 4, 151]
    assert {row[0] for row in rows} == {"2025-03"}


def test_removing_an_exclusions_chip_lifts_it_for_what_follows(make_database):
    table = {
        "How many accounts are there?": "SELECT count(*) FROM accounts",
        "only those in the North": "SELECT count(*) FROM accounts WHERE region = 'North'",
        "What are the billings and credit?": "SELECT billings, credit FROM invoices",
    }
    database = rosesql.connect(make_database(SCRIPT), ScriptedModel(table=table), glossary=GLOSSARY)
    with database, closing(Library(database)) as library:
        chat = library.create()
        assert (first := chat.ask("How many accounts are there?")).confidence == "high"
        assert "is_test" not in summary(database.save_report(first, "accounts"))["parameters"]
        assert chat.act({"type": "remove", "at": "filters/0"}).to_dict()["rows"] == [[4]]
        assert chat.ask("only those in the North").rows == [[2]]
        chat = library.create()
        assert chat.ask("What are the billings and credit?").rows == [[305, 8]]
        assert chat.act({"type": "remove", "at": "filters/0"}).to_dict()["rows"] == [[9305, 8]]


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("metric a = b + 1\nmetric b = a + 1", "by way of itself"),
        ("metric a = SUM(seats)\nmetric b = SUM(a)", "a total already"),
        ("metric a = SUM(held); balance", "with a date"),
        ("metric a = SUM(held); by accounts.signed_up; balance", "a column of wallets"),
        ("metric a = SUM(held); by wallets.sen_on", "Did you mean seen_on?"),
        ("exclude a = seats > 1 AND held > 1", "one table"),
        ("dimension a = MAX(seats)", "cannot aggregate"),
        ("values accounts.seats: 1, 2", "holds numbers"),
    ],
)
def test_a_mistake_is_explained(make_database, tmp_path, lines, says):
    (glossary := tmp_path / "own.glossary").write_text(lines)
    with pytest.raises(rosesql.RoseSQLError) as raised:
        rosesql.connect(make_database(SCRIPT), glossary=glossary)
    assert says in str(raised.value)
