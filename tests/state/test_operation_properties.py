from hypothesis import given, settings
from hypothesis import strategies as st
from state_checks import through_json

from rosesql.state.compiling import compile_query
from rosesql.state.describe import describe
from rosesql.state.edits import edits
from rosesql.state.lift import lift
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Difference,
    Field,
    Ordering,
    Rate,
    Ratio,
    Running,
    Share,
    Shown,
    Source,
    Subtotal,
    Value,
)
from rosesql.state.shape import isomorphic

PAY, BOSS, KEY = (Field("people", name) for name in ("pay", "boss_id", "id"))
grains = st.sampled_from(["day", "week", "month", "quarter", "year", "weekday"])
totals = st.builds(Aggregate, st.sampled_from(["sum", "count", "max"]), st.sampled_from([PAY, KEY]))
conditions = st.integers(0, 90).map(lambda number: Comparison(PAY, ">", (Value(number),)))
parts = totals | st.builds(Subtotal, totals, conditions)
figures = st.one_of(
    parts,
    st.builds(Rate, totals, conditions),
    st.builds(Ratio, parts, parts),
    st.builds(Difference, parts, parts, st.booleans()),
)


@st.composite
def states(draw):
    bucket = Bucket(KEY, draw(grains))
    windows = st.one_of(
        st.builds(Share, figures, st.sampled_from([(), (BOSS,)])),
        st.builds(Running, figures, st.just(bucket)),
        st.builds(Change, figures, st.just(bucket), st.integers(1, 12), st.booleans()),
    )
    shown = draw(st.lists(figures | windows, min_size=1, max_size=3))
    top = {"limit": 2, "limit_within": (BOSS,)} if draw(st.booleans()) else {}
    return Block(
        tuple(map(Shown, (BOSS, bucket, *shown))),
        (Source("people", "people"),),
        groups=(BOSS, bucket),
        order=(Ordering(shown[0], draw(st.booleans())),),
        **top,
    )


@given(states())
def test_operations_survive_json_and_can_be_read(query):
    again = through_json(query)
    assert again == query
    assert isomorphic(again, query)
    assert {edit.action for edit in edits(query, again)} == {"kept"}
    assert "Field(" not in describe(query)


@settings(max_examples=30)
@given(states())
def test_any_mix_of_operations_runs_with_distinct_names(firm, firm_catalog, query):
    sql = compile_query(query, firm_catalog)
    cursor = firm.execute(sql)
    assert len({column[0] for column in cursor.description}) == len(query.shown)
    assert firm.execute(compile_query(lift(sql, firm_catalog), firm_catalog)).fetchall() == list(
        cursor
    )
