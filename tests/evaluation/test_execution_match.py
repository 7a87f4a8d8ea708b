from collections import Counter
from contextlib import closing
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosesql.evaluation.dataset import Exchange
from rosesql.evaluation.match import execution_match, same_rows
from rosesql.evaluation.verdict import is_correct
from rosesql.sources import open_source

NAMES = "SELECT name FROM customers"
SAME = {
    "columns in another order": (
        "SELECT name, city FROM customers",
        "SELECT city, name FROM customers",
    ),
    "rows in another order": (NAMES, f"{NAMES} ORDER BY name DESC"),
    "ordered, with columns in another order": (
        "SELECT id, name FROM customers ORDER BY id DESC",
        "SELECT name, id FROM customers ORDER BY name DESC",
    ),
    "DISTINCT in the gold": ("SELECT DISTINCT city FROM customers", "SELECT city FROM customers"),
    "DISTINCT in a count": (
        "SELECT count(*) FROM customers",
        "SELECT count(distinct city) FROM customers",
    ),
    "both empty": (f"{NAMES} WHERE id > 9", "SELECT * FROM orders WHERE id > 9"),
    "spaced operators": (f"{NAMES} WHERE id > = 2 AND id ! = 3", "SELECT 'Bo'"),
    "text in double quotes": (f'{NAMES} WHERE city = "Lima"', "SELECT 'Cy'"),
    "a whole float": ("SELECT 3", "SELECT 3.0"),
    "NULL": ("SELECT total FROM orders WHERE id = 3", "SELECT NULL"),
}
DIFFERENT = {
    "order, when the gold orders": (f"{NAMES} order by name", f"{NAMES} ORDER BY name DESC"),
    "duplicates": ("SELECT city FROM customers", "SELECT city FROM customers GROUP BY city"),
    "the same set, other counts": ("VALUES (1), (1), (2)", "VALUES (1), (2), (2)"),
    "the same columns, paired otherwise": ("VALUES (1, 3), (2, 4)", "VALUES (1, 4), (2, 3)"),
    "an extra column": (NAMES, "SELECT id, name FROM customers"),
    "extra rows": (f"{NAMES} LIMIT 1", NAMES),
    "a nearby float": ("SELECT 0.1 + 0.2", "SELECT 0.3"),
    "a number as text": ("SELECT 3", "SELECT '3'"),
    "the word distinct in a string": ("SELECT 'a distinct b'", "SELECT 'a  b'"),
    "one empty": (f"{NAMES} WHERE id > 9", NAMES),
    "a query that fails": (f"{NAMES} WHERE id > 9", "SELECT nothing FROM customers"),
    "an open quote": (NAMES, "SELECT 'Ada"),
    "a write": (f"{NAMES} WHERE id > 9", "DELETE FROM customers"),
    "no query": (NAMES, None),
    "a gold query that fails": ("SELECT nothing FROM orders", "SELECT nothing FROM orders"),
}


@pytest.fixture
def shop(databases):
    with closing(open_source(databases / "shop" / "shop.sqlite", 10)) as source:
        yield source


@pytest.mark.parametrize(("gold", "predicted"), SAME.values(), ids=SAME)
def test_matches(shop, gold, predicted):
    assert execution_match(shop, gold, predicted)


@pytest.mark.parametrize(("gold", "predicted"), DIFFERENT.values(), ids=DIFFERENT)
def test_does_not_match(shop, gold, predicted):
    assert not execution_match(shop, gold, predicted)


@given(st.lists(st.tuples(*[st.integers(0, 1)] * 3), min_size=1, max_size=4), st.data())
def test_agrees_with_trying_every_order_of_the_columns(expected, data):
    columns = [data.draw(st.permutations(column)) for column in zip(*expected, strict=True)]
    actual = list(zip(*data.draw(st.permutations(columns)), strict=True))
    orders = [[tuple(row[i] for i in order) for row in actual] for order in permutations(range(3))]
    assert same_rows(expected, actual, ordered=True) == (expected in orders)
    assert same_rows(expected, actual, ordered=False) == (Counter(expected) in map(Counter, orders))


def test_a_turn_is_right_if_it_matches_one_of_its_alternatives(databases):
    turn = Exchange("Who?", NAMES, alternatives=("SELECT id FROM customers",))
    with closing(open_source(databases / "shop" / "shop.sqlite", 5)) as source:
        assert is_correct(source, turn, "answer", NAMES)
        assert is_correct(source, turn, "answer", "SELECT id FROM customers")
        assert not is_correct(source, turn, "answer", "SELECT city FROM customers")
