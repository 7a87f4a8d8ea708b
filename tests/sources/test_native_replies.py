"""What every front end does with a source that speaks no SQL. SQLite stands in for its engine."""

from contextlib import closing

import pytest
from openpyxl import load_workbook
from scripted import ScriptedModel

import rosesql
from rosesql.demo import demo_path
from rosesql.errors import InexpressibleError
from rosesql.saved import Library
from rosesql.sources import open_source
from rosesql.sources.native import NativeSource
from rosesql.state.query import Aggregate, Block, Star
from rosesql.state.render import render
from rosesql.state.tree import find

MARK = "-- native\n"
COUNT = "How many customers are in France?"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT MAX(i) FROM n"
FLATS = """CREATE TABLE flats (id INTEGER PRIMARY KEY, asking_price INTEGER, sold_price INTEGER);
INSERT INTO flats VALUES (1, 100, 90), (2, 200, 150);"""
PRICE = "What is the average price of the flats?"
REPLIES = {
    "Why did orders drop?": "SELECT why(count(*)) FROM orders",
    PRICE: "EITHER SELECT avg(asking_price) FROM flats OR SELECT avg(sold_price) FROM flats",
}


class Foreign(NativeSource):
    language = "cypher"

    def __init__(self, path, lacks):
        self._engine, self._lacks = open_source(path, 10), lacks
        self.name, self.location, self.path = self._engine.name, self._engine.location, path

    def declared_catalog(self):
        return self._engine.catalog()

    def translate(self, query):
        assert not find(Star, query, nested=True)
        if self._lacks(query):
            raise InexpressibleError("Cypher has nothing for that.")
        return MARK + render(query, "sqlite")

    def execute(self, text, width, max_rows):
        result = self._engine.run(text, max_rows)
        assert text.startswith(MARK)
        assert len(result.columns) == width
        return result.rows, result.truncated

    def close(self):
        self._engine.close()


@pytest.fixture
def connect(monkeypatch):
    def connect(path=None, lacks=lambda query: False, **options):
        monkeypatch.setattr("rosesql.live.source.open_source", lambda at, *_: Foreign(at, lacks))
        return rosesql.connect(path, ScriptedModel(table=REPLIES), **options)

    return connect


def averages(query):
    return any(figure.function == "avg" for figure in find(Aggregate, query, nested=True))


def test_an_analysis_is_declined_by_name(connect):
    with connect() as database:
        reply = database.conversation().ask("Why did orders drop?")
    assert (reply.kind, "why a figure moved" in reply.message) == ("unanswerable", True)


def test_on_an_sql_source_the_query_is_the_sql():
    with rosesql.connect(None, ScriptedModel()) as database:
        chat = database.conversation()
        reply, greeting = chat.ask(COUNT), chat.ask("hello")
    assert (reply.query, reply.language) == (reply.sql, "sql")
    assert (greeting.query, greeting.language) == (None, None)


def test_replies_and_saved_turns_hold_the_native_query(connect):
    with connect() as database, closing(Library(database)) as library:
        chat = database.conversation()
        replies = [chat.ask(COUNT), chat.rows_behind(), database.sql("SELECT * FROM customers")]
        saved = library.create().act({"type": "ask", "text": COUNT})
        for reply in (each.to_dict() for each in (*replies, saved)):
            assert (reply["kind"], reply["language"]) == ("answer", "cypher")
            assert reply["query"].startswith(MARK)
            assert reply["sql"].startswith("SELECT")
    assert "<summary>Cypher</summary>" in replies[0]._repr_html_()


def test_it_is_the_native_query_that_is_approved(connect):
    shown = []
    with connect() as database:
        reply = database.conversation(approve=shown.append).ask(COUNT)
    assert shown == [reply.query]
    assert (reply.kind, reply.language) == ("chat", "cypher")


def test_an_export_has_every_row_and_both_queries(connect, tmp_path):
    with connect(max_rows=2) as database:
        reply = database.sql("SELECT name FROM employees")
        [[rows]] = database.sql("SELECT COUNT(*) FROM employees").rows
        assert reply.export(tmp_path / "all.xlsx") == rows > 2
    about = dict(load_workbook(tmp_path / "all.xlsx").worksheets[-1].values)
    assert (about["SQL"], about["Cypher"]) == (reply.sql, reply.query)


@pytest.mark.parametrize("approve", [None, lambda query: True])
def test_what_cannot_be_expressed_is_declined_and_the_talk_goes_on(connect, approve):
    with connect(lacks=averages) as database:
        chat = database.conversation(approve=approve)
        chat.ask(COUNT)
        declined = chat.ask("What is the average salary?")
        assert (declined.kind, declined.message) == ("unanswerable", "Cypher has nothing for that.")
        assert "COUNT" in chat.ask("And in Germany?").sql
        own = database.sql("SELECT AVG(salary) FROM employees")
        assert (own.kind, own.message) == ("error", declined.message)


def test_a_rival_reading_does_not_stand_in_for_one_that_cannot_be_expressed(connect, make_database):
    def lacks(query):
        return averages(query) and "asking" in render(query, "sqlite")

    with connect(make_database(FLATS), lacks) as database:
        chat = database.conversation()
        assert chat.ask(PRICE).kind == "clarify"
        assert chat.ask("the asking one").kind == "unanswerable"
        assert chat.ask("the sold one").rows == [[120]]


@pytest.mark.parametrize(
    "question", ["number of orders by month", "employees with a salary above 9000000"]
)
def test_probes_that_cannot_be_expressed_are_skipped(connect, question):
    asked = []

    def all_but_the_first(query):
        asked.append(query)
        return query != asked[0]

    lacks = [lambda query: False]
    with connect(lacks=lambda query: lacks[-1](query)) as database:
        chat = database.conversation()
        lacks.append(all_but_the_first)
        assert chat.ask(question).kind == "answer"
    assert len(set(asked)) > 1


def test_an_index_that_cannot_be_read_leaves_the_tables_askable(connect):
    def lacks(query):
        return not (isinstance(query, Block) and query.shown[0].expression == Aggregate("count"))

    with connect(lacks=lacks) as database:
        assert database.conversation().ask("How many customers are there?").kind == "answer"


@pytest.mark.parametrize(
    ("sql", "kind", "says"),
    [
        ("SELECT salary FROM employees", "error", "hides"),
        ("SELECT * FROM employees", "error", "hides"),
        ("SELECT name FROM employees ORDER BY salary", "error", "hides"),
        ("DELETE FROM employees", "refused", "only reads"),
        ("SELECT nmae FROM customers", "error", "no such column: nmae"),
        ("SELECT name FROM customers WHERE COUNT(*) > 1", "error", "misuse"),
        ("VALUES (1)", "error", "VALUES"),
        (ENDLESS, "error", "end"),
    ],
)
def test_hidden_columns_writes_and_mistakes_never_reach_the_engine(
    connect, tmp_path, sql, kind, says
):
    (glossary := tmp_path / "glossary").write_text("hide employees.salary\n")
    with connect(demo_path(), glossary=glossary) as database:
        reply = database.sql(sql)
    assert (reply.kind, reply.query) == (kind, None)
    assert says in reply.message
