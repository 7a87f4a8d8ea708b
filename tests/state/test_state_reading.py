import tomllib
from pathlib import Path

import pytest

from rosesql.state.describe import describe, describe_role, listing
from rosesql.state.lift import lift
from rosesql.state.roles import roles

READINGS = tomllib.loads(Path(__file__).with_name("readings.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", READINGS["case"], ids=lambda case: case["sql"])
def test_a_query_is_read_aloud(case, firm_catalog):
    assert describe(lift(case["sql"], firm_catalog)) == case["reading"]


def test_each_role_has_a_phrase(firm_catalog):
    query = lift(
        "SELECT DISTINCT task FROM tasks JOIN teams ON team_id = id WHERE hours > 1 "
        "GROUP BY task HAVING COUNT(*) > 1 ORDER BY task LIMIT 2 OFFSET 1",
        firm_catalog,
    )
    assert "; ".join(describe_role(role, query) for role in roles(query)) == (
        "from tasks; with teams; show task; without repeats; task hours is above 1; for each task; "
        "number of rows is above 1; sort by task (lowest first); first 2; skip 1"
    )


def test_lists_are_spoken():
    assert [listing("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
