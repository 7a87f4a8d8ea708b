import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosesql.catalog.joins import JoinGraph, Step
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table

KEYS = [
    ("customers", "country_id", "countries"),
    ("products", "country_id", "countries"),
    ("orders", "customer_id", "customers"),
    ("items", "order_id", "orders"),
    ("items", "product_id", "products"),
    ("profiles", "id", "customers"),
    ("flights", "origin_id", "countries"),
    ("flights", "destination_id", "countries"),
    ("staff", "boss_id", "staff"),
]


@pytest.fixture(scope="module")
def graph():
    names = {name for table, _, target in KEYS for name in (table, target)}
    tables = tuple(Table(name, (Column(name, "id", unique=True),), ("id",)) for name in names)
    keys = tuple(ForeignKey(table, (column,), target, ("id",)) for table, column, target in KEYS)
    return JoinGraph(Catalog(tables, keys))


@pytest.mark.parametrize(
    ("starts", "end", "expected"),
    [
        (["orders"], "orders", []),
        (["orders"], "countries", ["customers", "countries"]),
        (["countries", "items"], "orders", ["orders"]),
        # What customers bought, not what is made in their country, though that is nearer.
        (["customers"], "products", ["orders", "items", "products"]),
        (["customers"], "flights", ["countries", "flights"]),
    ],
)
def test_the_path_between_tables(starts, end, expected, graph):
    assert [step.end for step in graph.path(starts, end)] == expected


def test_unrelated_tables_have_no_path(graph):
    assert graph.path(["staff"], "orders") is None
    assert graph.distance("orders", "staff") is None


@pytest.mark.parametrize("column", ["origin_id", "destination_id"])
def test_a_discount_chooses_between_two_keys(column, graph):
    (step,) = graph.path(["countries"], "flights", lambda s: 0.5 * (s.key.columns == (column,)))
    assert step.pairs == [("id", column)]


@pytest.mark.parametrize(
    ("start", "end", "many"),
    [("items", "countries", False), ("customers", "items", True), ("customers", "profiles", False)],
)
def test_whether_a_join_multiplies_rows(start, end, many, graph):
    assert graph.reaches_many(start, end) is many


def test_a_key_to_a_column_that_repeats_multiplies_upward_too():
    key = ForeignKey("trips", ("zip",), "weather", ("zip",))
    tables = tuple(Table(name, (Column(name, "zip"),)) for name in ("trips", "weather"))
    assert JoinGraph(Catalog(tables, (key,))).multiplies(Step(key, upward=True))


def test_a_composite_key_pairs_its_columns_in_both_directions():
    key = ForeignKey("books", ("room", "place"), "shelves", ("r", "p"))
    assert Step(key, upward=True).pairs == [("room", "r"), ("place", "p")]
    assert Step(key, upward=False).pairs == [("r", "room"), ("p", "place")]


@given(st.lists(st.tuples(*[st.sampled_from("abcdefg")] * 2), unique=True, max_size=12))
def test_pruning_by_hops_finds_the_path_that_a_full_search_does(links):
    tables = tuple(Table(name, (), ("id",)) for name in "abcdefg")
    keys = tuple(ForeignKey(one, (f"{other}_id",), other, ("id",)) for one, other in links)
    graph = JoinGraph(Catalog(tables, keys))
    for end in "cdefg":
        assert graph.path("ab", end) == graph.path("ab", end, discount=lambda step: 0)
