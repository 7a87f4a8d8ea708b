import json
import re
from functools import reduce
from pathlib import Path

import pytest

from rosesql.errors import StateError
from rosesql.state.lift import lift
from rosesql.state.render import render
from rosesql.state.roles import from_json, state_of_sql, to_json

MANUAL = Path(__file__).parents[2] / "docs" / "role-state.md"
NAME = {"kind": "field", "source": "teams", "column": "name"}


def showing(expression, **clauses):
    block = {"kind": "block", "shown": [{"expression": expression}]}
    sources = [{"name": "teams", "table": "teams"}]
    return {"version": 1, "query": {**block, "sources": sources, **clauses}}


def formula(template, dialect="sqlite"):
    return {"kind": "formula", "template": template, "arguments": [NAME], "dialect": dialect}


def negated(times):
    return reduce(lambda inner, _: {"kind": "negation", "condition": inner}, range(times), NAME)


def test_the_manual_shows_the_format_as_it_is(firm_catalog):
    sql, state = re.findall(r"```(?:sql|json)\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert to_json(state_of_sql(lift(sql, firm_catalog))) == json.loads(state)


def test_sql_is_compiled_from_the_state_alone(firm_catalog):
    data = to_json(state_of_sql(lift("SELECT name FROM people WHERE pay > 60", firm_catalog)))
    data["query"]["filters"][0] |= {"operator": "<", "right": [{"kind": "value", "value": 0}]}
    assert render(from_json(data).query, "sqlite") == "SELECT name FROM people WHERE pay < 0"


def test_another_version_is_named():
    with pytest.raises(StateError, match=r"format version 2.*reads version 1"):
        from_json({"version": 2, "query": {"kind": "something new"}})


@pytest.mark.parametrize(
    "data",
    [
        None,
        [],
        "SELECT 1",
        {"version": 1},
        {"version": 1, "query": "SELECT 1"},
        showing(NAME) | {"version": "1"},
        showing(NAME) | {"version": True},
        showing(NAME) | {"sql\n": "SELECT 1"},
        showing(NAME, shown=[]),
        showing(NAME, limit=-1),
        showing(NAME, limit="1; DROP TABLE teams"),
        showing(NAME, sources=[{"name": "teams"}]),
        showing({"kind": "sql", "text": "1"}),
        showing({"kind": "aggregate", "function": "load_extension"}),
        showing({"kind": "comparison", "left": NAME, "operator": "= 1 OR", "right": [NAME]}),
        showing({"kind": "comparison", "left": NAME, "operator": "between", "right": [NAME]}),
        showing({"kind": "value", "value": float("nan")}),
        showing({"kind": "value", "value": float("inf")}),
        showing({"kind": "value", "value": "\ud800"}),
        showing(formula("_1", dialect="klingon")),
        showing(negated(300)),
        showing(negated(5000)),
    ],
)
def test_malformed_states_are_refused_in_one_line(data):
    with pytest.raises(StateError, match=r"\A[^\n]{20,300}\Z"):
        from_json(data)


@pytest.mark.parametrize(
    "template",
    [
        "(SELECT pay FROM people)",
        "_1 || (VALUES (1))",
        "_1 FROM teams JOIN people",
        "_1) UNION SELECT (1",
        "_1) + (1",
        "_1; DROP TABLE teams",
        "_1 --",
        "_1 AND _1",
        "((_1 AND _1))",
        "_1 AS label",
        "_1 IN people",
        "_1 IN _1",
        "budget",
        "teams._1",
        "_2",
        "_0",
        "*",
        "?",
        "",
    ],
)
def test_a_leaf_holds_one_scalar_expression(template):
    with pytest.raises(StateError):
        from_json(showing(formula(template)))


def test_text_and_names_stay_text_and_names(firm):
    text = "'; DROP TABLE teams; --"
    data = showing({"kind": "value", "value": text}, limit=1)
    data["query"]["shown"][0]["label"] = '" FROM people --'
    cursor = firm.execute(render(from_json(data).query, "sqlite"))
    assert (cursor.description[0][0], cursor.fetchall()) == ('" FROM people --', [(text,)])


def test_a_comment_in_a_leaf_is_not_passed_on():
    query = from_json(showing(formula("LOWER(_1) /* SELECT */"))).query
    assert render(query, "sqlite") == "SELECT LOWER(name) FROM teams"


def test_a_first_source_cannot_be_joined():
    data = showing(NAME, sources=[{"name": "teams", "table": "teams", "on": [NAME]}])
    with pytest.raises(StateError, match="nothing to join"):
        render(from_json(data).query, "sqlite")
