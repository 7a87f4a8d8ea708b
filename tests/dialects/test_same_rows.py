import tomllib
from pathlib import Path

import pytest
from five_engines import plain
from hypothesis import given, settings
from hypothesis import strategies as st

from rosesql.state.lift import lift
from rosesql.state.query import Block, Shown, Value

CASES = tomllib.loads(Path(__file__).with_name("same_rows.toml").read_text(encoding="utf-8"))

NUMBERS = ["quantity", "product_id", "active", "weight", "score", "0", "-3", "2.5", "NULL"]
COMPARED = [*NUMBERS[:4], "city", "'Oslo'", "'2'", "2"]
ARITHMETIC = [f"({{}} {sign} {{}})" for sign in "+-*"] + ["abs({})", "coalesce({} + 0, {} + 0)"]
numbers = st.recursive(
    st.sampled_from(NUMBERS),
    lambda inner: st.builds(str.format, st.sampled_from(ARITHMETIC), inner, inner),
    max_leaves=3,
)
tests = st.builds(
    "({} {} {})".format,
    st.sampled_from(COMPARED),
    st.sampled_from(["=", "!=", "IS", "LIKE"]),
    st.sampled_from(COMPARED[:-2]),
) | st.builds("({} + 0 > {} + 0)".format, numbers, numbers)
conditions = st.recursive(
    tests | numbers,
    lambda inner: st.builds(
        str.format, st.sampled_from(["({} AND {})", "({} OR {})", "(NOT {})"]), inner, inner
    ),
    max_leaves=3,
)


def assert_same_rows(sql, reference, shop):
    query = lift(sql, reference.catalog)
    expected = plain(reference.source.run(sql, 1000).rows, query.order)
    assert plain(shop.rows(query), query.order) == expected, shop.source.compile(
        query, shop.catalog
    )


@pytest.mark.parametrize(
    "sql",
    [
        pytest.param(sql, id=f"{topic} {number}")
        for topic, cases in CASES.items()
        for number, sql in enumerate(cases)
    ],
)
def test_a_state_gives_the_rows_that_sqlite_gives(reference, shop, sql):
    assert_same_rows(sql, reference, shop)


@settings(max_examples=25)
@given(st.sampled_from(["SUM", "AVG", "MIN", "COUNT"]), numbers, conditions)
def test_so_does_a_random_state(reference, shop, function, number, condition):
    sql = (
        f"SELECT p.name, {function}({number} + 0) FROM sales JOIN products p ON p.id = product_id "
        f"LEFT JOIN customers c ON c.id = customer_id WHERE {condition} GROUP BY p.id"
    )
    assert_same_rows(sql, reference, shop)


@settings(max_examples=10)
@given(st.lists(st.text("\\'\"`%_?:;-/*$#{}\n\té a"), min_size=5, max_size=5))
def test_text_reaches_the_engine_unchanged(shop, texts):
    assert shop.rows(Block(tuple(Shown(Value(text)) for text in texts))) == [texts]
