"""Several reports as one review."""

import openpyxl
import pytest

import rosesql

LONG = "a name that is far too long for a sheet"
SAVED = {
    "billed": "SELECT SUM(amount) AS billed FROM invoices WHERE status = 'paid'",
    "About": "SELECT id FROM invoices WHERE status = 'paid' ORDER BY id",
    LONG: "SELECT COUNT(*) AS n FROM customers",
    f"{LONG} too": "SELECT COUNT(*) AS n FROM refunds",
}


@pytest.fixture
def saved(shop_file):
    with rosesql.connect(shop_file, max_rows=1) as database:
        for name, sql in SAVED.items():
            database.save_report(database.conversation().use_sql(sql), name)
        yield database


def test_each_report_has_a_whole_sheet_and_takes_the_values_that_it_can(saved, tmp_path):
    replies = saved.run_review(list(SAVED), tmp_path / "week.xlsx", status="open")
    assert replies["billed"].rows == [[44.8]]
    *sheets, about = openpyxl.load_workbook(tmp_path / "week.xlsx")
    assert {sheet.title: [cell for (cell,) in sheet.values] for sheet in sheets} == {
        "billed": ["billed", 44.8],
        "About 2": ["id", 3, 6],
        LONG[:31]: ["n", 3],
        f"{LONG[:29]} 2": ["n", 3],
    }
    assert [text for name, text in about.values if name == "Sheet"] == [s.title for s in sheets]
    assert [text for name, text in about.values if name == "Source"] == ["data0.sqlite"] * 4


@pytest.mark.parametrize(
    ("names", "file", "values", "error"),
    [
        (["billed", "gone"], "a.xlsx", {}, "There is no report"),
        (["billed", "billed"], "a.xlsx", {}, "a name of its own"),
        ([], "a.xlsx", {}, "Name one report or more"),
        (["billed"], "a.csv", {}, "one workbook"),
        (["billed", LONG], "a.xlsx", {"state": "x"}, "Choose from: status"),
    ],
)
def test_a_review_that_cannot_be_whole_writes_nothing(saved, tmp_path, names, file, values, error):
    with pytest.raises(rosesql.RoseSQLError, match=error):
        saved.run_review(names, tmp_path / file, **values)
    assert not (tmp_path / file).exists()


def test_other_data_is_named_and_so_is_each_report_that_does_not_fit_it(
    saved, make_database, tmp_path
):
    with rosesql.connect(make_database("CREATE TABLE refunds (a); CREATE TABLE b (c)")) as other:
        assert "This is from data1.sqlite." in other.run_report(f"{LONG} too").message
        with pytest.raises(rosesql.RoseSQLError, match=r"not complete\. billed: .* About: "):
            other.run_review(list(SAVED), tmp_path / "a.xlsx")
    assert not (tmp_path / "a.xlsx").exists()
