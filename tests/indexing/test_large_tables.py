import time

import pytest
from scripted import Noting, ScriptedModel, text_of

import rosesql
from rosesql.errors import QueryError
from rosesql.indexing import progress, reading, samples
from rosesql.sources.sqlite import SQLiteSource

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 40)"
CUSTOMERS = f"""
CREATE TABLE customers (id INTEGER, name TEXT, city TEXT, credit INTEGER);
INSERT INTO customers VALUES (100, 'John Smith', 'Anna', 1), (101, 'Berg', 'Oslo', 2);
{NUMBERS} INSERT INTO customers SELECT i, 'Person ' || i, 'Oslo', 3 FROM n;
INSERT INTO customers VALUES
    (102, 'John Smithe', 'Oslo', 11), (103, 'Zelda Quirk', 'Oslo', 12),
    (104, 'Anna Berg', 'Oslo', 13), (105, 'XK-2041', 'Oslo', 14);
"""


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(samples, "SAMPLED_ROWS", 10)


@pytest.fixture
def queries(monkeypatch):
    ran, run = [], SQLiteSource.run
    monkeypatch.setattr(SQLiteSource, "run", lambda s, sql, n: ran.append(sql) or run(s, sql, n))
    return ran


@pytest.mark.parametrize(
    ("named", "credit"),
    [
        ("John Smithe", 11),
        ("Zelda Quirk", 12),
        ("zelda quirk", 12),
        ("'ZELDA QUIRK'", 12),
        ("Anna Berg", 13),
        ("xk-2041", 14),
    ],
)
def test_a_value_outside_the_index_is_answered_for(named, credit, make_database):
    name = named.strip("'")
    model = ScriptedModel(*[f"SELECT credit FROM customers WHERE name = '{name}'"] * 2)
    with rosesql.connect(make_database(CUSTOMERS), model) as database:
        assert database.conversation().ask(f"What is the credit of {named}?").rows == [[credit]]


@pytest.mark.parametrize(("named", "lookups"), [("Berg", 0), ("Nobody Known", 1)])
def test_only_unlinked_values_are_looked_up_and_only_once(named, lookups, make_database, queries):
    with rosesql.connect(
        make_database(CUSTOMERS), ScriptedModel(*["MISSING name"] * 2)
    ) as database:
        for _ in range(2):
            database.conversation().ask(f"What is the credit of {named}?")
    assert sum("CASE WHEN" in sql for sql in queries) == lookups


def test_words_that_are_only_typed_are_not_looked_up(make_database, queries):
    with rosesql.connect(make_database(CUSTOMERS), model := Noting()) as database:
        chat = database.conversation()
        queries.clear()
        chat.expect("What is the credit of Zelda Quirk ")
    assert "Zelda Quirk" in text_of(model.ahead)
    assert queries == []


@pytest.mark.parametrize(
    ("more", "pointed_at", "is_key"),
    [
        ("", "(30), (31), (31)", True),
        ("", "(30), (777), (778)", False),
        ("INSERT INTO customers (id) VALUES (30);", "(30), (31), (31)", False),
    ],
    ids=["found", "orphans", "repeated further on"],
)
def test_the_whole_table_decides_a_key(more, pointed_at, is_key, studied):
    sales = f"CREATE TABLE sales (customer_id INTEGER); INSERT INTO sales VALUES {pointed_at};"
    assert bool(studied(CUSTOMERS + more + sales).catalog.foreign_keys) == is_key


def test_a_table_longer_than_a_scan_may_hold_more_categories(studied, monkeypatch):
    monkeypatch.setattr(reading, "SCANNED_ROWS", 20)
    knowledge = studied(CUSTOMERS)
    assert knowledge.values.lacks_text_of(knowledge.catalog["customers"].column("city"))


def test_columns_with_many_values_give_way_to_categories(studied, monkeypatch):
    monkeypatch.setattr(samples, "SAMPLED_ROWS", 100)
    monkeypatch.setattr(samples, "VALUES_IN_ALL", 30)
    knowledge = studied(CUSTOMERS)
    columns = knowledge.catalog["customers"].columns
    assert sum(len(knowledge.values.of(column)) for column in columns) <= 30
    assert [c.name for c in columns if knowledge.values.lacks_text_of(c)] == ["name"]


def test_no_query_starts_once_the_time_is_spent(studied, monkeypatch, queries):
    monkeypatch.setattr(samples, "SAMPLING_SECONDS", 0)
    assert studied(CUSTOMERS).values.exactly("Oslo") == {}
    assert queries == []


def test_a_small_table_takes_one_query(studied, queries):
    studied("CREATE TABLE pets (name TEXT, kind TEXT, age INT); INSERT INTO pets VALUES (1, 2, 3);")
    assert len(queries) == 1


def test_a_column_that_cannot_be_read_spares_the_others(studied, monkeypatch):
    run = SQLiteSource.run

    def deny_credit(source, sql, rows):
        if "credit" in sql:
            raise QueryError("permission denied")
        return run(source, sql, rows)

    monkeypatch.setattr(SQLiteSource, "run", deny_credit)
    knowledge = studied(CUSTOMERS)
    sampled = [c.name for c in knowledge.catalog["customers"].columns if knowledge.values.of(c)]
    assert sampled == ["id", "name", "city"]


def test_progress_is_shown_only_when_it_takes_long(monkeypatch, capsys):
    with progress.Progress():
        pass
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    shown = ""
    with progress.Progress():
        while not shown.endswith("\n"):
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert shown == "Indexing: reading the tables\n"
