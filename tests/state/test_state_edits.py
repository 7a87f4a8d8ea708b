import pytest

from rosesql.state.edits import edits
from rosesql.state.lift import lift

NAMES = "SELECT people.name FROM people"
JOINED = f"{NAMES} JOIN teams ON team_id = teams.id"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (NAMES, f"{NAMES} WHERE pay > 1", ["added filters/0"]),
        (f"{NAMES} WHERE pay > 1", f"{NAMES} WHERE pay < 9", ["changed filters/0"]),
        (
            f"{NAMES} WHERE pay > 1",
            f"{NAMES} WHERE id > 1",
            ["added filters/0", "dropped filters/0"],
        ),
        (f"{NAMES} WHERE pay > 1 AND id > 1", f"{NAMES} WHERE id > 1 AND pay > 1", []),
        ("SELECT MIN(pay) FROM people", "SELECT MAX(pay) FROM people", ["changed shown/0"]),
        (NAMES, "SELECT DISTINCT name FROM people", ["added distinct"]),
        (f"{NAMES} LIMIT 1", f"{NAMES} LIMIT 3 OFFSET 1", ["changed limit", "added offset"]),
        (f"{NAMES} ORDER BY pay", f"{NAMES} ORDER BY pay DESC", ["changed order/0"]),
        (
            f"{NAMES} ORDER BY pay, id",
            f"{NAMES} ORDER BY id, pay",
            ["changed order/0", "changed order/1"],
        ),
        (NAMES, JOINED, ["added sources/1"]),
        (JOINED, "SELECT p.name FROM teams t JOIN people p ON t.id = p.team_id", []),
        (JOINED, JOINED.replace("team_id", "boss_id"), ["changed sources/1"]),
        (JOINED, JOINED.replace("JOIN", "LEFT JOIN"), ["changed sources/1"]),
        (NAMES, f"{NAMES} EXCEPT SELECT name FROM teams", ["added right"]),
        (f"{NAMES} UNION SELECT 'a'", f"{NAMES} INTERSECT SELECT 'a'", ["changed right"]),
    ],
)
def test_what_a_turn_did(before, after, expected, firm_catalog):
    found = edits(lift(before, firm_catalog), lift(after, firm_catalog))
    done = [f"{e.action} {(e.after or e.before).at}" for e in found if e.action != "kept"]
    assert done == expected


def test_a_first_turn_adds_every_role(firm_catalog):
    query = lift(f"{NAMES} WHERE id NOT IN (SELECT boss_id FROM people) AND pay > 0", firm_catalog)
    assert [(edit.action, edit.after.kind) for edit in edits(None, query)] == [
        ("added", kind) for kind in ("subject", "shown", "excluded", "filtered")
    ]
