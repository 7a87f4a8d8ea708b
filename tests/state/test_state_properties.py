import sqlite3

from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st
from state_checks import assert_leaves_are_scalar, assert_same_rows, cases, through_json

from rosesql.errors import StateError
from rosesql.state.edits import edits
from rosesql.state.lift import lift
from rosesql.state.query import Block, Shown, Value
from rosesql.state.render import render
from rosesql.state.roles import roles

ATOMS = ["p.pay", "p.id", "p.code", "t.budget", "0", "1", "-1", "2.5", "NULL", "TRUE", "'1'"]
NESTED = [
    "(SELECT MAX(pay) FROM people WHERE boss_id = p.id)",
    "EXISTS (SELECT 1 FROM teams WHERE teams.id > t.id)",
]
FORMS = [
    *(f"{{}} {sign} {{}}" for sign in "+ - * / % || & = != < >= IS AND OR LIKE GLOB".split()),
    *("{} IS NOT {}", "{} NOT LIKE {}", "{} BETWEEN 0 AND {}", "{} NOT IN (1, {})", "{} ISNULL"),
    *("NOT {}", "- {}", "({})", "CAST({} AS NUMERIC)", "MAX({}, {})", "CASE WHEN {} THEN {} END"),
]
# Without parentheses of their own, so that precedence is SQLite's to decide.
expressions = st.recursive(
    st.sampled_from(ATOMS + NESTED),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=5,
)
held = st.sampled_from([sql for _, sql in cases("held.toml")])


@settings(max_examples=200)
@given(expressions, st.sampled_from(["", "LEFT"]), expressions, expressions)
def test_a_query_is_refused_or_keeps_its_rows(firm, firm_catalog, shown, side, on, where):
    sql = f"SELECT {shown} FROM people p {side} JOIN teams t ON {on} WHERE {where}"
    try:
        firm.execute(sql)
        query = lift(sql, firm_catalog)
    except (sqlite3.Error, StateError):
        reject()
    assert_same_rows(firm, sql, query)
    assert_leaves_are_scalar(query)


@given(st.text() | st.integers(-(2**63), 2**63 - 1))
def test_a_value_reaches_the_database_unchanged(firm, firm_catalog, value):
    assume("\0" not in str(value))
    sql = render(through_json(Block((Shown(Value(value)),))), "sqlite")
    assert firm.execute(sql).fetchall() == [(value,)]
    assert render(lift(sql, firm_catalog), "sqlite") == sql


@settings(max_examples=300)
@given(held, st.integers(0, 30), st.integers(0, 30))
def test_damaged_sql_gives_a_state_or_a_state_error(firm_catalog, sql, start, end):
    words = sql.split()
    try:
        query = lift(
            " ".join(words[: start % len(words)] + words[end % len(words) :]), firm_catalog
        )
    except StateError:
        return
    assert render(through_json(query), "sqlite") == render(query, "sqlite")


@given(held, held)
def test_edits_account_for_every_role_once(firm_catalog, first, second):
    before, after = lift(first, firm_catalog), lift(second, firm_catalog)
    found = edits(before, after)
    assert [edit.after for edit in found if edit.after] == roles(after)
    assert sorted(e.before.at for e in found if e.before) == sorted(r.at for r in roles(before))
    assert {edit.action for edit in edits(after, after)} == {"kept"}
