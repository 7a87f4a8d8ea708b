from datetime import date

from five_engines import plain
from scripted import ScriptedModel

import rosesql

GUIDED = [
    ("How many customers are in oslo?", "SELECT 2"),
    ("And in Lima?", "SELECT 2"),
    ("List the names of active customers", "SELECT name FROM customers WHERE active"),
    ("What is the average quantity of sales?", "SELECT AVG(quantity) FROM sales"),
    ("Which product has the highest price?", "SELECT 'Rug'"),
    (
        "How many sales does each product have?",
        "SELECT COUNT(*), name FROM products p JOIN sales ON product_id = p.id GROUP BY p.id",
    ),
]
BY_YEAR = "SELECT strftime('%Y', sold_on), SUM(quantity * unit_price) FROM sales GROUP BY 1"


def test_a_conversation_has_the_same_answers(reference, shop):
    with rosesql.connect(shop.url, ScriptedModel()) as database:
        chat = database.conversation(clarify=False, today=date(2025, 1, 15))
        for question, sql in GUIDED:
            reply = chat.ask(question)
            assert reply.kind == "answer", (question, reply.message)
            assert plain(reply.rows, False) == plain(reference.source.run(sql, 99).rows, False)


def test_the_model_writes_sqlite_whatever_the_engine(reference, shop):
    model = ScriptedModel(*[BY_YEAR] * 3, takes_grammar=False)
    with rosesql.connect(shop.url, model, decoding="free") as database:
        reply = database.conversation(clarify=False).ask(
            "What is the total quantity times unit price of sales by sold on?"
        )
    assert model.requests
    assert reply.kind == "answer", reply.message
    assert plain(reply.rows, False) == plain(reference.source.run(BY_YEAR, 99).rows, False)


def test_a_glossary_metric_keeps_the_engines_dialect(reference, shop, tmp_path):
    glossary = tmp_path / "glossary"
    glossary.write_text("metric takings = SUM(sales.quantity * sales.unit_price)")
    sql = "SELECT SUM(quantity * unit_price) FROM sales"
    model = ScriptedModel(sql, takes_grammar=False)
    with rosesql.connect(shop.url, model, decoding="free", glossary=glossary) as database:
        reply = database.conversation(clarify=False).ask("What are the takings?")
    assert plain(reply.rows, False) == plain(reference.source.run(sql, 1).rows, False)
    assert f"'dialect': '{shop.source.dialect}'" in str(reply.state)


def test_an_empty_result_is_explained(shop):
    question = "List the names of customers in Pune with id 1"
    with rosesql.connect(shop.url, ScriptedModel()) as database:
        reply = database.conversation(clarify=False).ask(question)
    assert reply.rows == []
    assert "Each condition matches some rows" in reply.message
