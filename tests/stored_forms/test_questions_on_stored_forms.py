"""Whole turns, in which the model takes every column to be clean."""

import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from finishing import TODAY
from five_engines import plain
from scratch import scratch_database
from scripted import ScriptedModel

import rosesql
from rosesql.database import Database
from rosesql.indexing import study
from rosesql.saved import Library
from rosesql.sources import open_source
from rosesql.turns.settings import Settings

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "questions.toml").read_text(encoding="utf-8"))
REPLIES = {question: reply for turns in CASES.values() for question, reply, _ in turns}


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgres"])
def clinic(request):
    with scratch_database(request.param) as database:
        database.execute(*(HERE / "clinic.sql").read_text(encoding="utf-8").split(";")[:-1])
        with rosesql.connect(database.url, ScriptedModel(table=REPLIES)) as opened:
            yield opened


@pytest.mark.parametrize("name", CASES)
def test_a_conversation_gives_the_right_rows(clinic, name):
    chat = clinic.conversation(today=TODAY)
    for question, _, rows in CASES[name]:
        reply = chat.ask(question)
        assert reply.kind == "answer", reply.message
        assert '"Tokyo"' not in reply.message
        assert plain(reply.rows, False) == plain(rows, False), reply.sql


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres", "mariadb", "mysql"])
def test_checks_and_views_are_read(engine):
    with scratch_database(engine) as database:
        database.execute(
            "CREATE TABLE t (made_at BIGINT, grade VARCHAR(9) CHECK (grade IN ('low', 'high')))",
            "INSERT INTO t VALUES (1736000000, 'low')",
            "CREATE VIEW v (born, made_at) AS SELECT made_at, made_at - 1700000000 FROM t",
            "CREATE VIEW w AS SELECT max(born) AS newest FROM (SELECT * FROM v) AS every",
        )
        with closing(open_source(database.url, 30)) as source:
            knowledge = study(source)
    columns = [column for name in "tvw" for column in knowledge.catalog[name].columns]
    assert [c.name for c in columns if c.is_date] == ["made_at", "born", "newest"]
    assert set(knowledge.values.of(columns[1])) == {"low", "high"}


BILLS = """
CREATE TABLE bills (client TEXT, billed TEXT, paid TEXT, amount INTEGER, currency TEXT);
INSERT INTO bills VALUES ('Alder', '02/03/2025', '05/04/2025', 7500, 'usd'),
    ('Birch', '03/02/2025', '04/05/2025', 90, 'usd');
CREATE VIEW dues AS SELECT client AS debtor, amount AS owed FROM bills;
"""
BILLED_LAST, PAID_LAST = "Which client was billed last?", "Which client paid last?"
LARGE, OWED = "Which clients have an amount over $50?", "Which debtors owed over $50?"
IN_2025 = "How many bills were billed in 2025?"
BILLED = {
    BILLED_LAST: "SELECT client FROM bills ORDER BY billed DESC LIMIT 1",
    PAID_LAST: "SELECT client FROM bills ORDER BY paid DESC LIMIT 1",
    LARGE: "SELECT client FROM bills WHERE amount > 50",
    OWED: "SELECT debtor FROM dues WHERE owed > 50",
    IN_2025: "SELECT count(*) FROM bills WHERE during(billed, '2025')",
}


@pytest.mark.parametrize(
    ("question", "answer", "client", "later", "then"),
    [
        (BILLED_LAST, "month first", "Birch", PAID_LAST, "Alder"),
        (BILLED_LAST, "1", "Alder", PAID_LAST, "Birch"),
        (LARGE, "cents", "Alder", OWED, "Alder"),
    ],
)
def test_a_form_is_asked_about_once(make_database, question, answer, client, later, then):
    path = make_database(BILLS)
    with rosesql.connect(path, ScriptedModel(table=BILLED)) as database:
        chat = database.conversation(today=TODAY)
        assert chat.ask(question).kind == "clarify"
        reply = chat.ask(answer)
        assert reply.rows == [[client]]
        assert f"saved in {path}.glossary" in reply.message
        assert "I took" not in reply.message
    with rosesql.connect(path, ScriptedModel(table=BILLED)) as database:
        assert database.conversation(today=TODAY).ask(later).rows == [[then]]


GIFTS = """
CREATE TABLE gifts (given_on DATE, amount INTEGER);
INSERT INTO gifts VALUES ('2024-03-01', 1), ('2024-05-01', 10),
    ('2025-02-01', 100), ('2025-05-01', 1000);
CREATE TABLE budgets (year INTEGER, planned INTEGER);
INSERT INTO budgets VALUES (2025, 7);
"""
FY25, BY_YEAR = (
    "What was the total amount of gifts in FY25?",
    "Total amount of gifts by fiscal year",
)
PLANNED = "How much was planned for fiscal 2025?"
FISCAL = {
    FY25: "SELECT sum(amount) FROM gifts WHERE during(given_on, '2025')",
    BY_YEAR: "SELECT year(given_on), sum(amount) FROM gifts GROUP BY 1",
    PLANNED: "SELECT planned FROM budgets WHERE year = 2025",
}


@pytest.mark.parametrize(
    ("answer", "owner"),
    [("April", ""), ("Our year ends in March.", ""), ("1 Apr to 31 Mar", "guest")],
)
def test_the_fiscal_year_is_asked_about_once(make_database, answer, owner):
    path = make_database(GIFTS)

    def ask(chat_id, question):
        with (
            rosesql.connect(path, ScriptedModel(table=FISCAL)) as database,
            closing(Library(database, owner=owner)) as library,
        ):
            chat = library.open(chat_id) if chat_id else library.create()
            return chat.id, chat.ask(question)

    assert ask(None, PLANNED)[1].rows == [[7]]
    chat_id, reply = ask(None, FY25)
    assert (reply.kind, "which month" in reply.message) == ("clarify", True)
    assert ask(chat_id, answer)[1].rows == [[110]]
    rows = ask(chat_id if owner else None, BY_YEAR)[1].rows
    assert rows == [["2024", 1], ["2025", 110], ["2026", 1000]]
    assert path.with_name(f"{path.name}.glossary").exists() == (not owner)


def test_a_form_is_not_asked_about_where_it_changes_nothing(make_database):
    with rosesql.connect(make_database(BILLS), ScriptedModel(table=BILLED)) as database:
        assert database.conversation().ask(IN_2025).rows == [[2]]


def test_the_profile_can_be_switched_off_and_the_index_keeps_it(make_database):
    path, model = make_database(BILLS.replace("03/02", "13/01")), ScriptedModel(table=BILLED)
    settings = Settings(without=frozenset({"profile"}))
    with Database(open_source(path, 30), model, None, settings, 10) as database:
        assert database.conversation().ask(BILLED_LAST).rows == [["Birch"]]
    with rosesql.connect(path, model) as database:
        assert database.conversation().ask(BILLED_LAST).rows == [["Alder"]]


def test_a_guess_lowers_the_confidence(make_database):
    with rosesql.connect(make_database(BILLS), ScriptedModel(table=BILLED)) as database:
        reply = database.conversation(clarify=False).ask(BILLED_LAST)
    assert (reply.confidence, reply.message.count("I took it as day first")) == ("low", 1)


def test_an_owners_answer_holds_for_their_saved_conversation_alone(make_database):
    path = make_database(BILLS)

    def act(chat_id, **action):
        with (
            rosesql.connect(path, ScriptedModel(table=BILLED)) as database,
            closing(Library(database, owner="guest")) as library,
        ):
            chat = library.open(chat_id) if chat_id else library.create()
            return chat.id, chat.act(action).to_dict()["rows"]

    chat_id, _ = act(None, type="ask", text=BILLED_LAST)
    assert act(chat_id, type="choose", option=1)[1] == [["Birch"]]
    assert act(chat_id, type="ask", text=PAID_LAST)[1] == [["Alder"]]
    assert not path.with_name(f"{path.name}.glossary").exists()
