"""Figures that add up: the rows behind them, sorting, exports and reports."""

import io
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from playwright.sync_api import expect
from scripted import ScriptedModel

SALES = """CREATE TABLE sales (id INTEGER PRIMARY KEY, city TEXT, sold_on DATE, amount REAL);
    INSERT INTO sales VALUES
        (1, 'São Paulo', '2023-01-05', 0.1), (2, 'São Paulo', '2023-02-05', 0.2),
        (3, 'São Paulo', '2023-03-05', 9.5), (4, 'São Paulo', '2023-04-05', 10),
        (5, 'São Paulo', '2024-12-31', 25.86), (6, 'Oslo', '2024-01-05', 2);"""
YEARS = ", ".join(f"sum(amount) FILTER (WHERE during(sold_on, '{year}'))" for year in (2023, 2024))
REPLIES = {
    "amount by city, 2023 vs 2024": f"SELECT city, {YEARS} FROM sales GROUP BY city",
    "amount by year for Oslo": (
        "SELECT year(sold_on), sum(amount) FROM sales WHERE city = 'Oslo' GROUP BY year(sold_on)"
    ),
    "running total of amount by year": (
        "SELECT year(sold_on), running(sum(amount)) FROM sales GROUP BY year(sold_on)"
    ),
    "only 2024": (
        "SELECT year(sold_on), sum(amount) FROM sales "
        "WHERE city = 'São Paulo' AND during(sold_on, '2024') GROUP BY year(sold_on)"
    ),
}


@pytest.fixture
def sales(make_database):
    return make_database(SALES)


def test_a_bar_opens_its_own_rows_which_are_counted_sorted_and_exported_whole(visit, sales):
    user = visit(sales, ScriptedModel(table=REPLIES), max_rows=3)
    user.ask("amount by city, 2023 vs 2024")
    bar = next(at for at, mark in enumerate(user.marks()) if mark.endswith(": 19.8"))
    user.turn.locator(".mark").nth(bar).press("Enter")
    user.choose("Rows behind this")
    expect(user.dialog).to_contain_text("There are 4, and amount adds up to 19.8.")
    with closing(sqlite3.connect(sales)) as raw, raw:
        raw.execute("UPDATE sales SET amount = 11 WHERE id = 4")
    user.press("amount", user.dialog)
    user.choose("Highest first")
    expect(user.dialog).to_contain_text("has changed since the answer, which had 19.8.")
    assert [row[1] for row in user.rows(user.dialog)] == ["11.0", "9.5", "0.2"]
    user.press("Export", user.dialog)
    saved = user.saved_by(lambda: user.choose("CSV")).decode()
    assert (saved[0], saved.count("São Paulo")) == ("\ufeff", 4)

    user.press("Close")
    user.ask("running total of amount by year")
    assert user.marks() == ["2023: 20.8", "2024: 48.66"]
    user.turn.locator(".mark").last.press("Enter")
    user.choose("Rows behind this")
    expect(user.dialog).to_contain_text("There are 6, and amount adds up to 48.66.")


def test_a_cut_table_is_sorted_whole_and_numbers_are_rounded_not_cut(visit, sales):
    user = visit(sales, ScriptedModel(table=REPLIES), max_rows=3)
    user.ask("amount by year for Oslo")
    user.run_sql("SELECT amount, 303.9599999999999 AS stored, amount / 0.15 AS part FROM sales")
    assert user.rows()[0] == ["0.1", "303.96", "0.6667"]
    user.press("amount", user.turn)
    with user.new_turn():
        user.choose("Highest first")
    assert user.rows()[0][0] == "25.86"
    book = openpyxl.load_workbook(io.BytesIO(user.download("Export", "Excel")))
    assert [row[0] for row in book["Result"].values] == ["amount", 25.86, 10, 9.5, 2, 0.2, 0.1]
    assert "was cut" not in str(list(book["About"].values))


def test_a_report_opens_as_a_turn_and_names_its_data(visit, sales, make_database):
    user = visit(sales, ScriptedModel(table=REPLIES))
    user.ask("amount by year for Oslo")
    for name in ("yearly", "again"):
        user.press("Save report")
        user.dialog.get_by_label("Name", exact=True).fill(name)
        user.press("Save")
        expect(user.page.get_by_text(f"Saved “{name}”")).to_be_visible()
    user.press("Saved reports")
    user.press("Run as one review")
    book = openpyxl.load_workbook(io.BytesIO(user.saved_by(lambda: user.press("Download"))))
    assert book.sheetnames == ["again", "yearly", "About"]
    user.press("Delete again")
    user.press("Delete")
    expect(user.page.get_by_role("button", name="Open again")).to_have_count(0)
    user.press("Open yearly")
    user.dialog.get_by_label("city").fill("sao paulo")
    user.press("Run")
    expect(user.turn).to_contain_text("Report “yearly” on data0.sqlite")
    assert user.marks() == ["2023: 19.8", "2024: 25.86"]
    assert user.download("Export", "CSV").split()[1:] == [b"2023,19.8", b"2024,25.86"]
    user.ask("only 2024")
    assert user.rows() == [["2024", "25.86"]]

    user.end_server()
    later = visit(make_database(SALES))
    later.press("Saved reports")
    later.press("Open yearly")
    expect(later.dialog).to_contain_text("saved from is not here")
    later.dialog.get_by_label("Data").select_option(label="data1.sqlite")
    later.press("Run")
    expect(later.turn).to_contain_text("This is from data1.sqlite.")
