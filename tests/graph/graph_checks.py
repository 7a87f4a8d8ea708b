from datetime import date
from decimal import Decimal


def assert_same_rows(twins, sql):
    raw, graph = twins
    expected, actual = _plain(raw.execute(sql)), _plain(graph.run(sql, 100_000).rows)
    if "ORDER BY" not in sql.rpartition(")")[2]:
        expected, actual = sorted(expected, key=repr), sorted(actual, key=repr)
    assert actual == expected, f"{actual}\n{expected}\n{sql}\n{graph.native_query(sql)[1]}"


def _plain(rows):
    return [tuple(map(_cell, row)) for row in rows]


def _cell(cell):
    if isinstance(cell, int | float | Decimal):
        return float(f"{float(cell):.12g}") + 0.0
    return str(cell) if isinstance(cell, date) else cell
