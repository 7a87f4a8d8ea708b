import pytest

from rosesql.state.lift import lift
from rosesql.state.shape import isomorphic, resemblance, shape

TOP = "SELECT name FROM people WHERE pay > 1 AND code = 'x' ORDER BY pay LIMIT 1"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("SELECT id AS n FROM teams WHERE name = 'y' AND budget > 9 ORDER BY budget LIMIT 5", True),
        (TOP.replace("LIMIT 1", "LIMIT 0"), True),
        (TOP.replace("LIMIT 1", ""), False),
        (TOP.replace(">", "<"), False),
        (TOP.replace("AND", "OR"), False),
        (TOP.replace("BY pay", "BY pay DESC"), False),
        (TOP.replace("name", "COUNT(name)"), False),
    ],
)
def test_names_values_and_the_order_of_filters_are_abstracted(other, expected, firm_catalog):
    first, second = lift(TOP, firm_catalog), lift(other, firm_catalog)
    assert isomorphic(first, second) == isomorphic(second, first) == expected
    assert (shape(first) == shape(second)) == expected


def test_only_isomorphism_sees_which_roles_share_a_column(firm_catalog):
    first, second = lift(TOP, firm_catalog), lift(TOP.replace("BY pay", "BY id"), firm_catalog)
    assert shape(first) == shape(second)
    assert not isomorphic(first, second)


def test_a_join_reads_the_same_both_ways(firm_catalog):
    first = lift("SELECT pay FROM people JOIN teams t ON team_id = t.id", firm_catalog)
    second = lift("SELECT task FROM tasks JOIN teams ON id = team_id", firm_catalog)
    other_side = lift("SELECT name FROM tasks JOIN teams ON id = team_id", firm_catalog)
    assert isomorphic(first, second)
    assert not isomorphic(first, other_side)


def test_a_long_list_of_values_can_be_matched(firm_catalog):
    query = lift(f"SELECT 1 FROM people WHERE id IN {tuple(range(1500))}", firm_catalog)
    assert isomorphic(query, query)


def test_resemblance_is_the_share_of_roles_alike(firm_catalog):
    first, second = lift(TOP, firm_catalog), lift("SELECT budget FROM teams", firm_catalog)
    assert resemblance(first, first) == 1
    assert resemblance(first, second) == 2 / 6
