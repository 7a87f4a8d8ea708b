"""Money without the noise of floating point, and dates as dates."""

import csv
import random
from datetime import date, datetime

import openpyxl
import pyarrow.parquet
import pytest

import rosesql
from rosesql.cells import without_noise
from rosesql.export.dates import with_dates


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (469.5800000000003, 469.58),
        (303.9599999999999, 303.96),
        (0.1 + 0.2 - 0.3, 0.0),
        (1234567.89 - 1234567.8, 0.09),
        (98765432109.87003, 98765432109.87),
        *(
            (same, same)
            for same in (1 / 3, 1e-12 / 7, 2.5e-9, 2**-10, 12345678901234.56, 1e300 / 3)
        ),
    ],
)
def test_noise_goes_and_digits_stay(cell, expected):
    assert repr(without_noise(cell)) == repr(expected)


@pytest.mark.parametrize("rows", [10, 1000, 100_000])
def test_a_long_sum_of_money_is_its_cents(rows):
    draw, total, cents = random.Random(rows), 0.0, 0
    for amount in (draw.randrange(-5_000, 100_000) for _ in range(rows)):
        total, cents = total + amount / 100, cents + amount
    assert without_noise(total) == cents / 100


def test_computed_numbers_are_clean_in_the_reply_and_past_it(make_database, tmp_path):
    path = make_database("CREATE TABLE t (a REAL); INSERT INTO t VALUES (0.1 + 0.2), (1.1)")
    with rosesql.connect(path, max_rows=1) as database:
        reply = database.conversation().use_sql("SELECT a, a * 3 FROM t")
        reply.export(tmp_path / "a.csv")
    assert reply.rows == [[0.1 + 0.2, 0.9]]
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[2] == ["1.1", "3.3"]


def test_dates_are_dates_and_a_whole_workbook_is_not_cut(shop_file, tmp_path):
    sql = "SELECT issued_on, paid_on || ' 09:30:00', substr(issued_on, 1, 7) FROM invoices"
    with rosesql.connect(shop_file, max_rows=2) as database:
        for reply in (database.sql(sql), database.conversation().use_sql(sql)):
            reply.export(tmp_path / "a.xlsx", overwrite=True)
            reply.export(tmp_path / "a.parquet", overwrite=True)
            book = openpyxl.load_workbook(tmp_path / "a.xlsx")
            first = (datetime(2023, 11, 1), datetime(2023, 11, 3, 9, 30), "2023-11")
            assert (list(book["Result"].values)[1], book["Result"].max_row) == (first, 8)
            assert "was cut" in reply.message
            assert "was cut" not in str(list(book["About"].values))
            types = pyarrow.parquet.read_schema(tmp_path / "a.parquet").types
            assert list(map(str, types)) == ["date32[day]", "timestamp[us]", "string"]


def test_a_column_with_anything_but_dates_stays_text():
    first = [["2024-01-05", "2024-01-05", None, "2024-01-05"], ["2024-02-30", 7, None, None]]
    later = [["2024-01-06", "2024-01-06", "2024-01-06", "soon"]]
    assert list(with_dates([first, later])) == [
        [["2024-01-05", "2024-01-05", None, date(2024, 1, 5)], first[1]],
        [["2024-01-06", "2024-01-06", date(2024, 1, 6), "soon"]],
    ]
