from datetime import date

import pytest
from five_engines import plain
from scripted import STOOD_IN, ScriptedModel, previous_in

import rosesql

# A question, the model's reply, and SQL for its rows on SQLite.
TURNS = [
    (
        "How many customers are in oslo?",
        "SELECT count(*) FROM customers WHERE city = 'oslo'",
        "SELECT 2",
    ),
    ("And in Lima?", "SELECT count(*) FROM customers WHERE city = 'Lima'", "SELECT 2"),
    (
        "List the names of all active customers",
        "SELECT name FROM customers WHERE active = 1",
        "SELECT name FROM customers WHERE active",
    ),
    (
        "What is the average quantity of sales?",
        "SELECT avg(quantity) FROM sales",
        "SELECT AVG(quantity) FROM sales",
    ),
    (
        "Which product has the highest price?",
        "SELECT name FROM products ORDER BY price DESC LIMIT 1",
        "SELECT 'Rug'",
    ),
    (
        "How many sales does each product have?",
        "SELECT products.name, count(*) FROM sales GROUP BY products.name",
        "SELECT name, (SELECT COUNT(*) FROM sales WHERE product_id = p.id) FROM products p",
    ),
    (
        "What is the total quantity times unit price of sales by year sold?",
        "SELECT strftime('%Y', sold_on), sum(quantity * unit_price) FROM sales GROUP BY 1",
        "SELECT strftime('%Y', sold_on), SUM(quantity * unit_price) FROM sales GROUP BY 1",
    ),
    (
        "What percentage of the sales last year had a quantity above 2?",
        "SELECT percent(quantity > 2) FROM sales WHERE during(sold_on, 'last year')",
        "SELECT 100.0 * SUM(quantity > 2) / COUNT(*) FROM sales WHERE sold_on LIKE '2024%'",
    ),
]


def test_a_conversation_has_the_same_answers(reference, shop):
    model = ScriptedModel(table={question: written for question, written, _ in TURNS})
    with rosesql.connect(shop.url, model) as database:
        chat = database.conversation(clarify=False, today=date(2025, 1, 15))
        for question, _, sql in TURNS:
            reply = chat.ask(question)
            assert reply.kind == "answer", (question, reply.message)
            assert STOOD_IN not in reply.message, question
            expected = reference.source.run(sql, 99).rows
            assert plain(reply.rows, False) == plain(expected, False), (question, reply.sql)


def test_a_glossary_metric_keeps_the_engines_dialect(reference, shop, tmp_path):
    glossary = tmp_path / "glossary"
    glossary.write_text("metric takings = SUM(sales.quantity * sales.unit_price)")
    sql = "SELECT SUM(quantity * unit_price) FROM sales"
    model = ScriptedModel("SELECT takings FROM sales")
    with rosesql.connect(shop.url, model, glossary=glossary) as database:
        reply = database.conversation(clarify=False).ask("What are the takings?")
    assert plain(reply.rows, False) == plain(reference.source.run(sql, 1).rows, False)
    assert f"'dialect': '{shop.source.dialect}'" in str(reply.state)


def test_an_empty_result_is_explained(shop):
    question = "List the names of customers in Pune with id 1"
    model = ScriptedModel("SELECT name FROM customers WHERE city = 'Pune' AND id = 1")
    with rosesql.connect(shop.url, model) as database:
        reply = database.conversation(clarify=False).ask(question)
    assert reply.rows == []
    assert "Each condition matches some rows" in reply.message


@pytest.mark.parametrize(
    ("sql", "reply", "rows"),
    [
        (
            "SELECT i AS n FROM range(5) AS t(i) QUALIFY row_number() OVER (ORDER BY i DESC) <= 4",
            "SELECT n FROM previous WHERE n > 2",
            [[3], [4]],
        ),
        (
            "SELECT region, sum(amount) AS n FROM sales GROUP BY ROLLUP (region)",
            "SELECT region, n FROM previous WHERE n > 2",
            [["North", 5], [None, 7]],
        ),
        (
            "SELECT n FROM generate_series(1, 4) AS t(n)",
            "SELECT n FROM previous WHERE n > 2",
            [[3], [4]],
        ),
    ],
    ids=["QUALIFY", "ROLLUP", "generate_series"],
)
def test_a_follow_up_wraps_sql_that_does_not_lift(tmp_path, sql, reply, rows):
    (path := tmp_path / "sales.csv").write_text("region,amount\nNorth,1\nSouth,2\nNorth,4\n")
    with rosesql.connect(path, model := ScriptedModel(reply)) as database:
        chat = database.conversation()
        assert chat.use_sql(sql).kind == "answer"
        answer = chat.ask("only those above 2")
    assert plain(answer.rows, False) == plain(rows, False), answer.message
    assert previous_in(model.requests[0].messages).endswith("FROM previous")
