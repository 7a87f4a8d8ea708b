import re
from contextlib import closing
from pathlib import Path

import pytest

from rosesql.demo import demo_path
from rosesql.errors import InputError
from rosesql.indexing.glossary_binding import Binding
from rosesql.indexing.glossary_file import MAX_GLOSSARY_BYTES, apply_glossary, read_glossary
from rosesql.sources import open_source
from rosesql.state.render import render_expression

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, status TEXT, ssn TEXT);
CREATE TABLE Orders (id INTEGER PRIMARY KEY, customer_id INT, payer INT, "Net Total" REAL);
CREATE TABLE leads (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE notes (body TEXT, author TEXT);
CREATE VIEW contacts AS SELECT name, status, ssn AS number FROM customers;
INSERT INTO customers VALUES (1, 'Ada', 'active', 'x-123'), (2, 'Bo', 'gone', 'x-456');
INSERT INTO Orders VALUES (1, 1, 2, 5.0), (2, 1, 2, 7.0), (3, 2, 1, 1.0);
"""
TERMS = [
    ('metric x = SUM("net total")', 'SUM(Orders."Net Total")'),
    ('filter x = status = "active"', "customers.status = 'active'"),
    ("filter x = payer = customers.id", "Orders.payer = customers.id"),
    (
        "filter x = EXISTS (SELECT 1 FROM orders o WHERE o.payer = orders.id)",
        "EXISTS(SELECT 1 FROM Orders AS o WHERE payer = Orders.id)",
    ),
]
INFERRED = "Orders.customer_id>customers"
JOINS = [
    ("", [INFERRED]),
    ("join orders.payer = customers.id", ["Orders.payer>customers", INFERRED]),
    ("join customers.id = orders.payer", ["Orders.payer>customers", INFERRED]),
    ("join customer_id = leads.id", ["Orders.customer_id>leads"]),
    ("join customers.id = customer_id", [INFERRED]),
]
MISTAKES = [
    ("describe custmers: x", "Did you mean customers?"),
    ("describe customers.staus: x", "Did you mean status?"),
    ("describe name: x", "customers.name or leads.name"),
    ("describe leads: x\ndescribe LEADS: y", "Line 1 already describes"),
    ("metric A = SUM(payer)\nfilter a = payer > 1", "Line 1 already defines"),
    ("join payer = leads.id\njoin leads.id = payer", "Line 1 already has"),
    ("hide ssn\nhide customers.ssn", "Line 1 already hides"),
    ("metric x = payer + 1", "must aggregate"),
    ("filter x = SUM(payer) > 1", "cannot aggregate"),
    ("metric x = COUNT(*)", "names no column"),
    ("metric x = SUM(payer) FROM orders", "One expression"),
    ("metric x = SUM(payer), 1", "One expression"),
    ("metric x = SUM(payer", "does not parse"),
    ("metric x = SUM(nothing_such(payer))", "no such function"),
    ("filter x = payer = leads.id", "Nothing joins Orders to leads"),
    ("join payer = payer", "to itself"),
    ("join payer = leads.id AND customer_id = customers.id", "two tables"),
    ("hide ssn\nfilter x = ssn IS NULL", "customers.ssn is hidden"),
    ("hide ssn\nfilter x = body IN (SELECT ssn FROM customers)", "is hidden"),
    ("hide ssn\nsynonym contacts.number: x", "is hidden"),
    ("hide payer\njoin payer = leads.id", "is hidden"),
    ("hide customers.id", "is a key"),
    ("hide notes", "is a table"),
    ("hide body\nhide author", "every column"),
]
TEXT = "describe Orders: Café “bills” in €\nfilter big = payer > 1\n"


@pytest.fixture
def source(make_database):
    with closing(open_source(make_database(SHOP), 30)) as opened:
        yield opened


def learn(source, text):
    binding = Binding(source, text)
    assert binding.mistakes == []
    return binding.knowledge()


def test_names_take_the_spelling_of_the_catalog(source):
    glossary = learn(source, 'describe "net total": Euros\nsynonym orders: bills, sales').glossary
    assert glossary.descriptions == {("Orders", "Net Total"): "Euros"}
    assert glossary.synonyms == {("Orders", None): ("bills", "sales")}


@pytest.mark.parametrize(("line", "sql"), TERMS)
def test_a_term_is_lifted(source, line, sql):
    glossary = learn(source, line).glossary
    terms = glossary.metrics if line.startswith("metric") else glossary.filters
    assert render_expression(terms["x"], "sqlite") == sql


@pytest.mark.parametrize(("line", "keys"), JOINS)
def test_a_join_becomes_a_key(source, line, keys):
    found = learn(source, line).catalog.foreign_keys
    assert [f"{key.table}.{key.columns[0]}>{key.target}" for key in found] == keys


def test_a_hidden_column_is_not_learnt(source):
    knowledge = learn(source, "hide ssn")
    assert knowledge.glossary.hidden == {("customers", "ssn"), ("contacts", "number")}
    assert knowledge.catalog["customers"].column("ssn") is None
    assert not knowledge.values.exactly("x-123")
    assert knowledge.values.exactly("Ada")


@pytest.mark.parametrize(("text", "words"), MISTAKES)
def test_a_mistake_names_its_line_and_cause(source, text, words):
    (mistake,) = Binding(source, text).mistakes
    assert mistake.line == len(text.splitlines())
    assert words in mistake.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_reads_the_same(tmp_path, encoding):
    (tmp_path / "g").write_bytes(TEXT.encode(encoding))
    assert read_glossary(tmp_path / "g") == TEXT


@pytest.mark.parametrize(
    ("byte", "count", "words"),
    [(b"#", MAX_GLOSSARY_BYTES + 1, "larger than 4 MiB"), (b"\0", 1, "not plain text")],
)
def test_a_file_that_is_no_glossary_is_refused(tmp_path, byte, count, words):
    (tmp_path / "g").write_bytes(byte * count)
    with pytest.raises(InputError, match=words):
        read_glossary(tmp_path / "g")


def test_a_link_to_the_database_keeps_its_glossary(source, tmp_path):
    Path(f"{source.path}.glossary").write_text("hide ssn")
    try:
        (tmp_path / "link").symlink_to(source.path)
    except OSError:
        pytest.skip("This account cannot make links")
    with closing(open_source(tmp_path / "link", 30)) as linked:
        apply_glossary(linked, None)
        assert linked.catalog()["customers"].column("ssn") is None


def test_the_documented_example_fits_the_demo():
    page = (Path(__file__).parents[2] / "docs" / "glossary.md").read_text(encoding="utf-8")
    with closing(open_source(demo_path(), 30)) as demo:
        glossary = learn(demo, re.search(r"format 1\n[^`]*", page)[0]).glossary
    assert [*glossary.metrics, *glossary.exclusions] == ["revenue", "basket", "cancelled orders"]
