import tomllib
from contextlib import suppress
from datetime import date, timedelta
from urllib.parse import urlsplit

import pytest
from five_engines import loaded_shop
from hypothesis import given
from hypothesis import strategies as st
from scratch import ENGINES
from scripted import ScriptedModel

import rosesql
from rosesql.errors import InputError
from rosesql.linking.period_words import read_period, relative_words, write_period
from rosesql.reports.file import Report, as_toml, from_toml
from rosesql.reports.shelf import delete, listing, named
from rosesql.state.periods import Span
from rosesql.state.query import (
    Aggregate,
    AnyOf,
    Block,
    Difference,
    Field,
    Shown,
    Source,
    Subtotal,
    Value,
)
from rosesql.state.roles import state_of_sql, to_json

SALES = """
CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, sold_on DATE, amount INTEGER);
INSERT INTO sales VALUES
    (1, 'North', '2023-02-10', 1), (2, 'South', '2023-11-30', 2), (3, 'North', '2024-01-05', 4),
    (4, 'South', '2024-03-31 18:00:00', 8), (5, 'Côte', '2024-04-01', 16),
    (6, 'North', '2025-01-01', 32), (7, 'South', '2025-03-09', 64);
"""
TOTAL = "SELECT SUM(amount) FROM sales WHERE "
IN_2024 = "sold_on >= '2024-01-01' AND sold_on < '2025-01-01'"
BY_MONTH = "total amount by month in 2024"
IN_Q1 = "sold_on >= '2024-01-01' AND sold_on < '2024-04-01'"


def connect(target):
    by_month = "SELECT month(sold_on), sum(amount) FROM sales WHERE during(sold_on, '2024')"
    replies = {BY_MONTH: by_month}
    return rosesql.connect(target, ScriptedModel(table=replies))


@pytest.fixture
def db(make_database):
    with connect(make_database(SALES)) as database:
        yield database


def save(database, *turns):
    chat = database.conversation(clarify=False)
    replies = [(chat.use_sql if t.startswith("SELECT") else chat.ask)(t) for t in turns]
    return tomllib.loads(database.save_report(replies[-1], "r").read_text("utf-8"))["parameters"]


@pytest.mark.parametrize(
    ("condition", "values", "total"),
    [
        (IN_2024, {}, 28),
        (IN_2024, {"sold_on": 2025}, 96),
        (IN_2024, {"sold_on": "Q2 2024"}, 16),
        (IN_2024, {"sold_on": "last month"}, 64),
        (IN_2024, {"sold_on": "2024-01-01..2024-03-31"}, 12),
        (IN_2024, {"sold_on": (date(2023, 11, 30), date(2024, 1, 5))}, 6),
        ("sold_on BETWEEN '2023-01-01' AND '2023-12-31'", {"sold_on": "2024-Q1"}, 12),
        ("sold_on >= '2024-01-01'", {"sold_on_from": "March 2025"}, 64),
        ("sold_on <= '2024-01-05'", {}, 7),
        ("sold_on <= '2024-01-05'", {"sold_on_until": "2024-03-31"}, 15),
        ("region = 'North'", {"region": "cote"}, 16),
        ("region = 'North'", {"region": ["SOUTH", "Côte"]}, 90),
        ("region NOT IN ('North', 'Côte')", {"region_not": "south"}, 53),
        ("region = 'North'", {"region": "x' OR '1'='1"}, None),
        ("amount > 1", {"amount_above": "31.5"}, 96),
        ("amount BETWEEN 1 AND 2", {"amount_between": "4..8"}, 12),
        (f"{IN_2024} AND id NOT IN (SELECT id FROM sales WHERE {IN_Q1})", {"sold_on_2": 2023}, 28),
    ],
)
def test_a_rerun_takes_new_values(db, condition, values, total):
    save(db, TOTAL + condition)
    assert db.run_report("r", date(2025, 4, 2), **values).rows == [[total]]


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"year": 2024}, "no parameter 'year'. Choose from: sold_on, amount_above, limit"),
        ({"sold_on": "03/04/2024"}, "Write a period"),
        ({"sold_on": "before March 2024"}, "Write a period"),
        ({"sold_on": "2025..2023"}, "Write a period"),
        ({"amount_above": "1,250"}, "Write a number"),
        ({"amount_above": [1, 2]}, "takes one value"),
        ({"amount_above": None}, "needs a value"),
        ({"limit": -1}, "whole number"),
    ],
)
def test_a_bad_value_is_refused(db, values, complaint):
    save(db, f"SELECT id FROM sales WHERE {IN_2024} AND amount > 1 LIMIT 2")
    with pytest.raises(InputError, match=complaint):
        db.run_report("r", **values)


def test_the_limit_is_a_parameter(db):
    assert save(db, "SELECT id FROM sales ORDER BY amount DESC LIMIT 1") == {"limit": 1}
    assert db.run_report("r", limit="2").rows == [[7], [6]]


def test_a_value_that_is_not_stored_is_said(db):
    save(db, TOTAL + "region = 'North'")
    reply = db.run_report("r", region=["South", "Norths"])
    assert reply.rows == [[74]]
    assert "'Norths' was not found in sales.region. Did you mean 'North'?" in reply.message


@pytest.mark.parametrize(
    ("turns", "total"),
    [
        (["total amount last month"], 64),
        (["total amount last year"], 28),
        (["total amount since last year"], 124),
        (["total amount in the last 30 days"], 64),
        (["total amount last year", "only for North"], 4),
    ],
)
def test_a_relative_period_is_counted_from_the_rerun(db, turns, total):
    save(db, *turns)
    assert db.run_report("r", date(2025, 4, 2)).rows == [[total]]


def test_compared_periods_move_in_every_place(db):
    time = Field("sales", "sold_on")
    earlier, later = (Span(time, date(y, 1, 1), date(y + 1, 1, 1)).condition for y in (2023, 2024))
    total = Aggregate("sum", Field("sales", "amount"))
    gain = Shown(Difference(Subtotal(total, later), Subtotal(total, earlier)))
    query = Block((gain,), (Source("sales", "sales"),), (AnyOf((earlier, later)),))
    db.save_report(db.conversation().use_state(to_json(state_of_sql(query))), "r")
    assert listing()[0]["parameters"] == {"sold_on": "2024", "sold_on_2": "2023"}
    assert db.run_report("r", sold_on=2025, sold_on_2=2024).rows == [[96 - 28]]


def test_a_named_day_stays_fixed_beside_a_relative_period():
    found = dict(relative_words(["since January 2022, and last year"], date(2025, 4, 2)))
    assert "2 years ago" in found
    assert "3 years ago" not in found


def test_empty_periods_are_those_of_the_rerun(db):
    save(db, BY_MONTH)
    assert '"empty_periods"' not in named("r").read_text("utf-8")
    rows = db.run_report("r", sold_on="Q1 2025").rows
    assert rows == [["2025-01", 32], ["2025-02", 0], ["2025-03", 64]]


def test_next_months_file_may_have_another_name(tmp_path):
    (tmp_path / "sales_jan.csv").write_text("region,amount\nNorth,1\nSouth,2\n")
    (tmp_path / "sales_feb.csv").write_text("Amount,Region\n10,NORTH\n20,South\n")
    with connect(tmp_path / "sales_jan.csv") as january:
        save(january, "SELECT SUM(amount) FROM sales_jan WHERE region = 'North'")
    with connect(tmp_path / "sales_feb.csv") as february:
        reply = february.run_report("r")
    assert reply.rows == [[10]]
    assert "jan" not in reply.message + reply.sql


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("ALTER TABLE sales RENAME TO x; CREATE TABLE y (a)", "there is no table sales"),
        ("ALTER TABLE sales DROP region", "there is no column sales.region"),
        (
            "ALTER TABLE sales DROP amount; ALTER TABLE sales ADD amount TEXT DEFAULT 'lots'",
            "sales.amount held numbers and now holds text",
        ),
    ],
)
def test_a_schema_that_no_longer_fits_is_named(db, make_database, change, complaint):
    save(db, TOTAL + "region = 'North'")
    with connect(make_database(SALES + change)) as new, pytest.raises(InputError, match=complaint):
        new.run_report("r")


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".", "a\0", "x" * 300, "data.sqlite"])
def test_a_name_is_never_a_path(db, name):
    with pytest.raises(InputError):
        db.save_report(db.conversation().ask("What is the total amount?"), name)
    assert listing() == []


def test_nothing_is_lost(db, tmp_path):
    save(db, "What is the total amount?")
    with pytest.raises(InputError, match="already exists"):
        save(db, "How many sales are there?")
    assert db.run_report("r").rows == [[127]]
    (other := tmp_path / "other.toml").write_text("a = 1")
    with pytest.raises(InputError, match="not a report"):
        delete(other)
    assert other.exists()


def test_a_newer_file_is_refused_and_still_listed(db):
    save(db, "What is the total amount?")
    named("new").write_text("version = 3")
    assert [each.get("error", "")[-16:] for each in listing()] == ["Upgrade rosesql.", ""]


@given(st.text(), st.text() | st.integers(-9, 9) | st.booleans())
def test_any_text_survives_the_file(text, value):
    query = Block((Shown(Value(f"{text}'''")),))
    report = Report(
        text, text, {text: value}, {text: {text: "text"}}, query, {}, (text,), {text: Value(text)}
    )
    assert from_toml(as_toml(report).encode(), "r") == report


@given(st.integers(0, 400), st.integers(1, 30))
def test_a_damaged_file_is_read_or_refused(start, length):
    data = as_toml(Report("q", None, {"a": 1}, {}, Block((Shown(Value(1)),)), {}, (), {})).encode()
    with suppress(InputError):
        assert isinstance(from_toml(data[:start] + data[start + length :], "r").query, Block)


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(1, 400))
def test_a_written_period_reads_back(first, days):
    span = (first, first + timedelta(days))
    assert read_period(write_period(*span), date(2025, 1, 1)) == span


@pytest.mark.parametrize("engine", ENGINES)
def test_a_report_moves_between_engines_and_holds_no_password(engine):
    with loaded_shop("sqlite") as shop, connect(shop.url) as origin:
        save(origin, "SELECT COUNT(*) FROM customers WHERE city = 'Pune'")
    with loaded_shop(engine) as shop, connect(shop.url) as database:
        reply = database.run_report("r", city=["oslo", "LIMA"])
        saved = database.save_report(reply, "again").read_text("utf-8")
    assert reply.rows == [[4]]
    assert urlsplit(tomllib.loads(saved)["database"]).password is None
