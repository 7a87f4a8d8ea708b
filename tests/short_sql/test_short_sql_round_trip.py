"""What the model is shown of a plan must lift to that plan again."""

from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stub_readers import DEMO, context_for, pipeline_on, proposed, vocabulary_for

from rosesql.errors import RoseSQLError
from rosesql.reading.trajectories import bank
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.short_sql.printer import print_short_sql
from rosesql.verifying.finish import finish

BANK = defaultdict(list)
for each in bank():
    BANK[each.schema].append(each.reply)

DATES = st.sampled_from(["orders.order_date", "employees.hire_date"])
NUMBERS = st.recursive(
    st.sampled_from(["quantity", "price", "discount", "products.cost", "days(orders.order_date)"]),
    lambda inner: st.builds(
        "({} {} {})".format, inner, st.sampled_from("+-*/"), inner | st.sampled_from(["2", "0.5"])
    ),
    max_leaves=3,
)
TEXTS = st.sampled_from(["products.name", "orders.status", "customers.country"])
LITERALS = st.text("aZ '%_1(é", max_size=5).map(lambda text: "'" + text.replace("'", "''") + "'")
PERIODS = st.sampled_from(["2024", "last month", "2024-Q3", "2024-01-05..2024-02-09", "today"])
ORDERINGS = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])
CONDITIONS = st.recursive(
    st.one_of(
        st.builds("{} {} {}".format, NUMBERS, ORDERINGS, st.integers(-9, 99)),
        st.builds("{} {} {}".format, TEXTS, st.sampled_from(["=", "LIKE", "NOT LIKE"]), LITERALS),
        st.builds("{} NOT IN ({}, {})".format, TEXTS, LITERALS, LITERALS),
        st.builds("{} BETWEEN 1 AND 5".format, NUMBERS),
        st.builds("{} IS NOT NULL".format, TEXTS),
        st.builds("during({}, '{}')".format, DATES, PERIODS),
        st.builds("{} {} '{}'".format, DATES, ORDERINGS, PERIODS),
        st.just("price > (SELECT avg(price) FROM products)"),
    ),
    lambda inner: st.builds("({} OR {})".format, inner, inner) | inner.map("NOT ({})".format),
    max_leaves=3,
)
TOTALS = st.just("count(*)") | st.builds(
    "{}({})".format, st.sampled_from(["sum", "avg", "max", "median"]), NUMBERS
)
FIGURES = st.one_of(
    TOTALS,
    st.builds("{} / {}".format, TOTALS, TOTALS),
    st.builds("percent({})".format, CONDITIONS),
    st.builds("{} FILTER (WHERE {})".format, TOTALS, CONDITIONS),
    st.builds("{}({})".format, st.sampled_from(["share", "running", "percent_change"]), TOTALS),
)
GROUPS = TEXTS | st.builds("{}({})".format, st.sampled_from(["year", "month", "weekday"]), DATES)


@st.composite
def queries(draw):
    where = " AND ".join(draw(st.lists(CONDITIONS, max_size=2)))
    rows = f"FROM order_items{' WHERE ' * bool(where)}{where}"
    limit = draw(st.sampled_from(["", " LIMIT 3", " DESC LIMIT 1 OFFSET 2"]))
    if draw(st.booleans()):
        return f"SELECT {draw(TEXTS)}, {draw(NUMBERS)} {rows} ORDER BY {draw(NUMBERS)}{limit}"
    group = draw(GROUPS)
    having = draw(st.just("") | TOTALS.map(" HAVING {} > 2".format))
    order = draw(st.just("") | TOTALS.map(f" ORDER BY {{}}{limit}".format))
    return f"SELECT {group}, {draw(FIGURES)} {rows} GROUP BY {group}{having}{order}"


@settings(max_examples=150)
@given(queries())
def test_any_plan_is_printed_as_it_lifts(sql):
    vocabulary = vocabulary_for(pipeline_on(DEMO).knowledge)
    plan = lift_short_sql(sql, vocabulary)
    printed = print_short_sql(plan, vocabulary)
    assert lift_short_sql(printed, vocabulary) == plan, printed


@pytest.mark.parametrize("schema", BANK, ids=lambda schema: schema.split()[2])
def test_every_worked_turn_lifts_is_printed_as_it_lifts_and_runs(schema):
    pipeline = pipeline_on(schema)
    context, vocabulary = context_for("Tell me", pipeline), vocabulary_for(pipeline.knowledge)
    faults = []
    for reply in dict.fromkeys(BANK[schema]):
        proposal = proposed(reply, context)
        faults += [f"{reply}: {proposal.fault}"] if proposal.fault else []
        faults += [f"{reply}: one reading"] * ("EITHER" in reply and not proposal.plans[1:])
        for plan in proposal.plans:
            try:
                printed = print_short_sql(plan.query, vocabulary)
                if lift_short_sql(printed, vocabulary) != plan.query:
                    faults.append(f"{reply} is printed as {printed}")
                state = finish(plan.query, context)
                pipeline.source.run(pipeline.source.compile(state, vocabulary.catalog), 1)
            except RoseSQLError as error:
                faults.append(f"{reply}: {error}")
    assert not faults, "\n".join(faults)
