import pytest
from scripted import ScriptedModel, previous_in, question_in

import rosesql
from rosesql.demo import demo_path
from rosesql.evaluation.dataset import Exchange
from rosesql.evaluation.methods import Full
from rosesql.turns.settings import Settings

BY_DEPARTMENT = """SELECT d.name, COUNT(*) FROM employees e
JOIN departments d ON e.department_id = d.id GROUP BY d.id"""


@pytest.fixture
def chat():
    with rosesql.connect(model=ScriptedModel()) as database:
        yield database.conversation()


@pytest.mark.parametrize(
    ("sql", "kind"), [("DELETE FROM orders", "refused"), ("SELECT nope FROM orders", "error")]
)
def test_a_query_that_does_not_run_is_no_turn(chat, sql, kind):
    assert chat.use_sql(sql).kind == kind
    assert not chat.undo()


def test_a_measurement_can_follow_the_gold_history():
    model = ScriptedModel(
        "SELECT departments.name, count(*) FROM employees WHERE departments.name = 'Sales'",
        "SELECT count(*) FROM customers",
    )
    method = Full(model, Settings(effort="low"), clarify=True, gold_history=True)
    counted = Exchange("Staff per department", BY_DEPARTMENT)
    unclear = Exchange("Customers", "Do you mean the number of customers?", "ambiguous")
    with method(demo_path()) as start:
        assert "'Sales'" in start([counted])("only Sales")[1]
        counted = "SELECT COUNT(*) AS customer_count FROM customers"
        assert start([unclear])("Yes") == ("answer", counted, "high")
    first, second = (request.messages for request in model.requests)
    assert "GROUP BY departments.id" in previous_in(first)
    assert question_in(second) == f"Customers | {unclear.query} | Yes"
