import json
import tomllib
from pathlib import Path

import sqlglot
from sqlglot import exp

from rosesql.state.query import AllOf, Block, Formula
from rosesql.state.render import render
from rosesql.state.roles import from_json, state_of_sql, to_json
from rosesql.state.tree import find


def cases(name):
    """Each query of a case file, with the key that it is listed under."""
    groups = tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return [(key, sql) for key, queries in groups.items() for sql in queries]


def through_json(query):
    text = json.dumps(to_json(state_of_sql(query)), allow_nan=False)
    return from_json(json.loads(text)).query


def assert_same_rows(connection, sql, query):
    rendered = render(through_json(query), "sqlite")
    # As text, because 1 == 1.0 in Python.
    expected, actual = ([repr(row) for row in connection.execute(s)] for s in (sql, rendered))
    in_order = list if query.order else sorted
    assert in_order(actual) == in_order(expected), rendered


def assert_leaves_are_scalar(query):
    for formula in find(Formula, query, nested=True):
        tree = sqlglot.parse_one(f"({formula.template})", "sqlite")
        assert not tree.find(exp.Query, exp.Values, exp.Join, exp.Table, exp.And), formula
        slots = sorted(column.name for column in tree.find_all(exp.Column))
        assert slots == sorted(f"_{n + 1}" for n in range(len(formula.arguments))), formula
    for block in find(Block, query, nested=True):
        on = [condition for source in block.sources for condition in source.on]
        assert not any(isinstance(c, AllOf) for c in (*block.filters, *block.group_filters, *on))
