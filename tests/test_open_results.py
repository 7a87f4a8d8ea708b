"""The referee of the native benchmark accepts what SQL allows, and nothing else."""

import sqlite3
from contextlib import closing

import pytest
from open_results import Referee

ROWS = [("a", "x", 1), ("b", "x", 3), ("c", "y", 3), ("d", "y", 2), ("e", "z", 0)]
BEST = "SELECT name FROM t ORDER BY n DESC"
BIGGEST = "SELECT team FROM t GROUP BY team ORDER BY COUNT(*) DESC LIMIT 1"
CASES = [
    (f"{BEST} LIMIT 1", ["b", "c"], ["d", "bc", ""]),
    (f"{BEST} LIMIT 3", ["bcd", "cbd"], ["bdc", "bbd", "bca"]),
    (f"{BEST} LIMIT 2 OFFSET 1", ["bd", "cd"], ["bc"]),
    ("SELECT name FROM t LIMIT 2", ["ea", "cd"], ["ee", "eq", "e"]),
    ("SELECT name FROM t GROUP BY team", ["ace", "edb"], ["abe", "ac"]),
    ("SELECT name FROM t GROUP BY team HAVING MAX(n) > 0", ["cb"], ["ac"]),
    ("SELECT DISTINCT team FROM t ORDER BY n", ["zxy", "zyx"], ["xzy", "zxyx"]),
    (BIGGEST, ["x", "y"], ["z"]),
    (f"SELECT name FROM t WHERE team = ({BIGGEST})", ["ab", "dc"], ["e", "ac"]),
    ("SELECT name FROM t UNION SELECT team FROM t LIMIT 1", ["z", "a"], ["q"]),
]


@pytest.fixture(scope="module")
def referee(tmp_path_factory):
    path = tmp_path_factory.mktemp("open") / "ties.sqlite"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE t (name TEXT, team TEXT, n INTEGER)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", ROWS)
    with closing(Referee(path)) as opened:
        yield opened


@pytest.mark.parametrize(("sql", "right", "wrong"), CASES)
def test_only_valid_results_are_allowed(referee, sql, right, wrong):
    allowed = [cells for cells in right + wrong if referee.is_allowed(sql, [[c] for c in cells])]
    assert allowed == right


def test_fractions_have_a_tolerance(referee):
    assert referee.is_same("", [[0.3, 2]], [[0.1 + 0.2, 2.0]])
    assert not referee.is_same("", [[0.3]], [[0.300001]])
    assert not referee.is_same("", [[10**12]], [[10**12 + 1]])
    assert not referee.is_same("", [[1]], [["1"]])
