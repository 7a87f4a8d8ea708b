"""Columns, readings and SQL that can be handed on."""

import re
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from row_sets import same_rows
from scripted import previous_in

CASES = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["ask"])
def test_a_result_is_in_words_and_stays_so(case, asked, shop, shop_file):
    _, reply = asked(case["ask"], case["model"])
    assert reply.columns == case["columns"]
    assert case.get("says", "") in reply.message
    assert re.findall(r"(\w+) AS \(\n", reply.sql) == case.get("steps", [])
    with closing(sqlite3.connect(shop_file)) as raw:
        assert same_rows(reply.rows, raw.execute(reply.sql).fetchall(), False)
    shop.save_report(reply, "saved")
    for again in (shop.run_report("saved"), shop.conversation().use_sql(reply.sql)):
        assert (again.columns, again.rows) == (reply.columns, reply.rows)


def test_the_model_sees_no_heading_and_why_gives_the_definition(asked, model):
    chat, _ = asked("Revenue and invoices", "SELECT revenue, count(*) FROM invoices")
    assert "\"revenue\" means: total amount where status is 'paid'." in chat.ask("why").message
    model.table["only 2024"] = (
        "SELECT revenue, count(*) FROM invoices WHERE during(issued_on, '2024')"
    )
    assert chat.ask("only 2024").columns == ["revenue", "invoice_count"]
    assert previous_in(model.requests[-1].messages) == "SELECT revenue, count(*) FROM invoices"


def test_a_report_keeps_the_name_of_a_metric_that_has_changed(asked, shop, shop_file):
    shop.save_report(asked("Fees", "SELECT fees FROM invoices")[1], "saved")
    shop_file.with_suffix(".sqlite.glossary").write_text("metric fees = SUM(fee_cents) / 50.0")
    reply = shop.run_report("saved")
    assert (reply.columns, reply.rows) == (["fees"], [[30.5]])


def test_own_sql_keeps_its_headings_and_its_texts(shop):
    wide = "CASE WHEN status = 'paid' THEN 'it is paid in full' ELSE 'it is still to be paid' END"
    reply = shop.conversation().use_sql(f"SELECT {wide}, COUNT(*) FROM invoices GROUP BY 1")
    assert reply.columns == [wide, "COUNT(*)"]
    assert "\nFROM invoices\n" in reply.sql
    for text in ("a (\n b\n)", "__SENTINEL__LB__"):
        assert (
            shop.conversation().use_sql(f"SELECT '{text}', {wide} FROM invoices").rows[0][0] == text
        )


def test_a_long_reading_says_a_formula_once_and_only_names_own_steps(shop, asked):
    figure = "sum((amount - fee_cents / 100.0) * (1 - fee_cents / 10000.0))"
    years = ", ".join(f"{figure} FILTER (WHERE during(issued_on, '{y}'))" for y in (2023, 2024))
    _, reply = asked("Amount less fees in 2023 vs 2024", f"SELECT {years} FROM invoices")
    assert reply.message.count("(1 - ") == 1
    steps = (f"s{n} AS (SELECT MAX(amount) AS m FROM invoices WHERE id > {n})" for n in range(6))
    reply = shop.conversation().use_sql(f"WITH {', '.join(steps)} SELECT m FROM s5")
    assert reply.message == "The m of s 5; the SQL defines s 0, s 1, s 2, s 3, s 4 and s 5."
