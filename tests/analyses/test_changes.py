"""Why a figure moved, on generated sales with a planted change and with none."""

import random
from datetime import date

import pytest
from scripted import ScriptedModel

import rosesql

TODAY = date(2024, 9, 10)
LAST_MONTH = "during(sold_on, 'last month')"
FIGURES = {
    "revenue": "sum(amount)",
    "the average": "avg(amount)",
    "refunds": "percent(refunded = 1)",
}
REPLIES = {
    f"why did {name} move last month?": f"SELECT why({figure}) FROM sales WHERE {LAST_MONTH}"
    for name, figure in FIGURES.items()
}
SCHEMA = """
CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE sales (id INTEGER PRIMARY KEY, shop_id INTEGER REFERENCES shops(id), sold_on DATE,
  channel TEXT, item TEXT, amount INTEGER, refunded BOOLEAN);
"""
REGIONS = ("north", "south", "east", "west")


def sales(in_august, seed=0, last_day=31):
    """`in_august` changes a sale, or drops it. Some sales have no shop."""
    draw, rows = random.Random(seed), []
    for month in (6, 7, 8):
        for _ in range(1200):
            day = draw.randint(1, 31 if month > 6 else 30)
            sale = {
                "shop": draw.choice([*range(16), "NULL"]),
                "day": f"2024-0{month}-{day:02}",
                "channel": draw.choice(["web", "phone", "counter"]),
                "item": draw.choice(["tea", "jam", "oil", "rye"]),
                "amount": draw.randint(20, 60),
                "refunded": int(draw.random() < 0.05),
            }
            if month < 8 or (day <= last_day and (sale := in_august(sale, draw))):
                rows.append(
                    "(NULL, {shop}, '{day}', '{channel}', '{item}', {amount}, {refunded})".format(
                        **sale
                    )
                )
    shops = ", ".join(f"({n}, 'Shop {n}', '{REGIONS[n % 4]}')" for n in range(16))
    return f"{SCHEMA} INSERT INTO shops VALUES {shops}; INSERT INTO sales VALUES {', '.join(rows)};"


def south_halves(sale, draw):
    return None if sale["shop"] in (1, 5, 9, 13) and draw.random() < 0.6 else sale


def jam_is_cheaper(sale, draw):
    return sale | {"amount": sale["amount"] * 7 // 10} if sale["item"] == "jam" else sale


def phone_is_refunded(sale, draw):
    return sale | {"refunded": int(draw.random() < 0.3)} if sale["channel"] == "phone" else sale


def all_falls(sale, draw):
    return sale if draw.random() < 0.6 else None


@pytest.fixture
def opened(make_database, request):
    def open_(*arguments, glossary="", **options):
        path = make_database(sales(*arguments, **options))
        path.with_name(f"{path.name}.glossary").write_text(glossary)
        database = rosesql.connect(path, ScriptedModel(table=REPLIES))
        request.addfinalizer(database.close)
        return database, database.conversation(today=TODAY)

    return open_


@pytest.mark.parametrize(
    ("planted", "figure", "segment", "kind"),
    [
        (south_halves, "revenue", "south", "volume"),
        (jam_is_cheaper, "revenue", "jam", "rate"),
        (jam_is_cheaper, "the average", "jam", "rate"),
        (phone_is_refunded, "refunds", "phone", "rate"),
    ],
)
def test_a_planted_change_is_found_and_the_parts_add_up(opened, planted, figure, segment, kind):
    _, chat = opened(planted)
    reply = chat.ask(f"why did {figure} move last month?")
    name, _, _, _, volume, rate = reply.rows[0]
    assert (name, "volume" if abs(volume) > abs(rate) else "rate") == (segment, kind)
    assert f"'{segment}'" in reply.message.partition("concentrated in")[2]
    whole = FIGURES[figure].replace("percent(refunded = 1)", "100 * avg(refunded)")
    by_month = f"SELECT {whole} FROM sales GROUP BY substr(sold_on, 6, 2) ORDER BY min(sold_on)"
    _, [july], [august] = chat.use_sql(by_month).rows
    assert sum(row[3] for row in reply.rows) == pytest.approx(august - july, abs=0.02)
    assert all(row[3] == pytest.approx(row[4] + row[5], abs=0.02) for row in reply.rows)


@pytest.mark.parametrize("planted", [all_falls, lambda sale, draw: sale])
def test_a_change_with_no_driver_is_said_to_be_even(opened, planted):
    reply = opened(planted)[1].ask("why did revenue move last month?")
    assert "spread evenly" in reply.message
    assert "not what caused it" in reply.message


def test_a_line_opens_as_a_turn_that_is_searched_in_turn(opened):
    _, chat = opened(south_halves)
    first = chat.ask("why did revenue move last month?")
    assert "'south'" in first.options[0].label
    within = chat.ask("1")
    assert within.columns[0] != first.columns[0]
    assert sum(row[3] for row in within.rows) == first.rows[0][3]
    assert "back at" in chat.ask("undo").message


def test_a_period_that_the_data_ends_in_is_held_against_the_same_days(opened):
    _, chat = opened(lambda sale, draw: sale, last_day=10)
    reply = chat.ask("why did revenue move last month?")
    july = "SELECT sum(amount) FROM sales WHERE sold_on BETWEEN '2024-07-01' AND '2024-07-10'"
    assert [[sum(row[1] for row in reply.rows)]] == chat.use_sql(july).rows
    assert "first 10 days" in reply.message


def test_a_dimension_of_the_glossary_is_searched_under_its_name(opened):
    def cheaper(sale, draw):
        return sale | {"amount": sale["amount"] // 2} if sale["item"] in ("jam", "oil") else sale

    jars = "dimension packing = CASE WHEN sales.item IN ('jam', 'oil') THEN 'jar' ELSE 'bag' END"
    reply = opened(cheaper, glossary=jars)[1].ask("why did revenue move last month?")
    assert "concentrated in packing 'jar'" in reply.message


def test_the_search_is_bounded(opened, monkeypatch):
    monkeypatch.setattr("rosesql.answering.drivers.MOST_BREAKDOWNS", 2)
    assert (
        "3 more breakdowns were not tried"
        in opened(all_falls)[1].ask("why did revenue move last month?").message
    )


def test_a_report_searches_again_in_its_own_period(opened):
    database, chat = opened(south_halves)
    database.save_report(chat.ask("why did revenue move last month?"), "moved")
    july = database.run_report("moved", today=date(2024, 8, 5))
    assert "in 2024-06 to" in july.message
    assert "spread evenly" in july.message
