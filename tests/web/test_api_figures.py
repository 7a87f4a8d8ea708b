"""Rows behind, sorting and reports, past the rows that a turn holds."""

import io

import openpyxl
import pytest
from api_client import refusal

from rosesql.web import responses

PAY = "SELECT name, salary FROM employees"


@pytest.mark.parametrize(
    ("sql", "highest"),
    [
        (PAY, "ORDER BY salary DESC"),
        (f"{PAY} ORDER BY salary LIMIT 5", "ORDER BY salary LIMIT 1 OFFSET 4"),
        (f"{PAY} WHERE id > 6 UNION {PAY} WHERE id < 7", "ORDER BY salary DESC"),
        (f"{PAY}, json_each('[1]') AS j".replace("name", "employees.name"), "ORDER BY salary DESC"),
    ],
)
def test_a_cut_result_is_sorted_by_the_database(start, sql, highest):
    api = start(max_rows=2)
    expected = api.act(chat := api.start(), type="sql", sql=f"{PAY} {highest}")["rows"][0]
    api.act(chat, type="sql", sql=sql)
    turn = api.act(chat, type="sort", column=1, descending=True)
    assert responses.Turn(**turn).said == "Sorted by salary, highest first"
    assert turn["rows"][0] == expected
    assert refusal(api.post(f"{chat}/turns", json={"type": "sort", "column": 2}))[0] == 400


def test_the_rows_behind_a_figure_are_sorted_and_exported_whole(start):
    api, sql = start(max_rows=2), "SELECT COUNT(*), SUM(salary) / 1000.0 FROM employees"
    [[count, thousands]] = api.act(chat := api.start(), type="sql", sql=sql)["rows"]
    rows = api.ok("GET", f"{chat}/turns/0/rows?row=0&column=1&sort=1&descending=true")
    assert f"There are {count}, and value adds up to {thousands:,g}." in rows["message"]
    assert [row[1] for row in rows["rows"]] == [12, 11]
    every = api.get(f"{chat}/turns/0/rows/export?column=1&format=json").json()
    assert sum(row["value"] for row in every) == thousands
    assert refusal(api.get(f"{chat}/turns/0/rows/export?column=2"))[0] == 400


def test_a_report_is_a_turn_that_names_its_data_and_several_are_a_workbook(api):
    api.act(chat := api.start(), type="sql", sql=f"{PAY} WHERE id = 1")
    for name in ("a", "b"):
        api.save_report(name, chat)
    turn = api.act(other := api.start(), type="report", name="a", values={"employee_id": 2})
    assert responses.Turn(**turn).said == "Report “a” on demo.sqlite"
    assert turn["rows"] == api.act(chat, type="sql", sql=f"{PAY} WHERE id = 2")["rows"]
    (chip,) = (chip for chip in turn["chips"] if chip["role"] == "filtered")
    assert len(api.act(other, type="remove", at=chip["at"])["rows"]) == 12
    for name, status in (("gone", 404), ("../a", 400)):
        assert (
            refusal(api.post(f"{other}/turns", json={"type": "report", "name": name}))[0] == status
        )
    book = openpyxl.load_workbook(io.BytesIO(api.get("/reports/review?name=a&name=b").content))
    assert book.sheetnames == ["a", "b", "About"]
