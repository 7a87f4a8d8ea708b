"""Any SQL that only reads is a turn, and any turn is a table to the next."""

import tomllib
from pathlib import Path

import pytest
from five_engines import loaded_shop, plain
from scratch import ENGINES

import rosesql
from rosesql.state.as_table import PREVIOUS, as_table
from rosesql.state.describe import describe
from rosesql.state.lift import lift
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Comparison,
    Field,
    Ordering,
    Share,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.roles import from_json, state_of_sql, to_json

CASES = tomllib.loads(Path(__file__).with_name("own_sql.toml").read_text(encoding="utf-8"))["case"]
YEAR, COUNT = Bucket(Field("sales", "sold_on"), "year"), Aggregate("count")
EARLIER = {
    "WITH dear AS (SELECT * FROM products WHERE price > 5) SELECT name, price * 2 FROM dear "
    "ORDER BY name DESC": ["name", "value"],
    "SELECT * FROM customers JOIN sales ON customer_id = customers.id ORDER BY sales.id DESC "
    "LIMIT 5": "id name city active joined score sale_id customer_id product_id sold_on paid_at "
    "quantity unit_price".split(),
    'SELECT "Group", "at" AS "Time of day", 1 AS "2024" FROM "Order Notes" ORDER BY 1 DESC': [
        "the_Group",
        "Time_of_day",
        "the_2024",
    ],
    "SELECT lower(name) FROM products UNION SELECT city FROM customers ORDER BY 1 DESC": ["value"],
    Block(
        tuple(map(Shown, (YEAR, COUNT, Share(COUNT), Aggregate("median", Field("sales", "id"))))),
        (Source("sales", "sales"),),
        groups=(YEAR,),
        order=(Ordering(YEAR, True),),
    ): ["year", "count", "percent_of_total", "median_id"],
}


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with loaded_shop(request.param) as loaded:
        yield loaded


def over(query, *shown, **rest):
    return Block(tuple(map(Shown, shown)), (Source(PREVIOUS, query=query),), **rest)


def test_sql_that_does_not_lift_is_a_turn_a_report_and_a_table(engine, tmp_path):
    with rosesql.connect(engine.url) as database:
        for case in (case for case in CASES if engine.engine in case["engines"]):
            chat, rows = database.conversation(), case["rows"]
            reply = chat.use_sql(case["sql"])
            assert reply.rows == rows, (case["sql"], reply.message)
            assert reply.message.startswith("The result of your query.")
            assert reply.sql in case["sql"]
            assert chat.use_state(reply.state).state["query"] == reply.state["query"]
            report = database.save_report(reply, tmp_path / "own.toml", overwrite=True)
            assert database.run_report(report).rows == rows

            table, names = as_table(from_json(reply.state).query, engine.catalog)
            first, second = (Field(PREVIOUS, name) for name in names)
            filters = (Comparison(first, "=", (Value(rows[1][0]),)),)
            follow_up = chat.use_state(to_json(state_of_sql(over(table, second, filters=filters))))
            assert follow_up.rows == [rows[1][1:]], (case["sql"], follow_up.message)


@pytest.mark.parametrize("earlier", EARLIER, ids=range(len(EARLIER)))
def test_any_query_is_a_table_that_keeps_its_order(reference, engine, earlier):
    query = lift(earlier, reference.catalog) if isinstance(earlier, str) else earlier
    table, names = as_table(query, reference.catalog)
    assert names == EARLIER[earlier]
    top = over(table, *(Field(PREVIOUS, name) for name in names), limit=2)
    assert plain(engine.rows(top), True) == plain(reference.rows(query)[:2], True)


def test_a_follow_up_reads_after_the_query_that_it_wraps(reference):
    sql = "SELECT category, max(price), count(*) AS lines FROM products GROUP BY category"
    table, _ = as_table(lift(sql, reference.catalog), reference.catalog)
    several = Comparison(Field(PREVIOUS, "lines"), ">", (Value(1),))
    assert describe(over(table, Star(), filters=(several,))) == (
        "The category, highest price and number of rows (as lines) of products, "
        "for each category; of those, the rows where lines is above 1."
    )
