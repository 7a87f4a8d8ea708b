import datetime as dt
from contextlib import closing
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

import rosesql
from rosesql.indexing import study
from rosesql.sources.files import open_files
from rosesql.sources.reading_options import ReadingOptions

HEADER = ["team", "off", "cost", "zip", "secret", "time"]
# Each cell with its format and as it is shown.
FORMATTED = [
    [
        ("A", "General", "A"),
        (0.15, "0%", "15%"),
        (100, "$#,##0.00", "$100"),
        (501, "00000", "00501"),
    ],
    [
        ("B", "General", "B"),
        (0.075, "0.0%", "7.5%"),
        (20000, "[$¥-411]#,##0", "¥20000"),
        (90210, "00000", "90210"),
    ],
    [
        ("C", "General", "C"),
        (0, "General", "0%"),
        (-50, '#,##0.00\\ "€"', "-50 €"),
        (7, "00000", "00007"),
    ],
]
HOURS = [7.5, 8, 30]
SHOWN = [
    ["A", 15, None, None, 100, "00501", 7.5],
    ["B", Decimal("7.5"), None, 20000, None, "90210", 8],
    ["C", 0, -50, None, None, "00007", 30],
]


def read(path, sql, **options):
    with closing(open_files(path, 10, ReadingOptions(**options))) as source:
        return source.run(sql, 100).rows


def table_names(path, **options):
    with closing(open_files(path, 10, ReadingOptions(**options))) as source:
        return [t.name for t in source.catalog().stored]


def save_sheets(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def formatted_rows():
    for row, hours in zip(FORMATTED, HOURS, strict=True):
        clock = f"{int(hours)}:{round(hours % 1 * 60):02}"
        yield [*row, ("x", "General", "x"), (hours / 24, "[h]:mm", clock)]


def write_csv(path):
    rows = [HEADER, *([shown for *_, shown in row] for row in formatted_rows())]
    path.write_text("\n".join(",".join(row[:4] + row[5:]) for row in rows), "utf-8")


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("t")
        sheet.write_row(0, 1, HEADER)
        for n, row in enumerate(formatted_rows(), 1):
            for at, (value, code, _) in enumerate(row, 1):
                sheet.write(n, at, value, book.add_format({"num_format": code}))
        sheet.set_column(5, 5, options={"hidden": True})


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("t")
    for at, name in enumerate(HEADER):
        sheet.write(0, at, name)
    for n, row in enumerate(formatted_rows(), 1):
        for at, (value, code, _) in enumerate(row):
            sheet.write(n, at, value, xlwt.easyxf(num_format_str=code))
    sheet.col(4).hidden = True
    book.save(path)


def write_ods(path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="t")
    sheet.addElement(table.TableColumn(numbercolumnsrepeated=4))
    sheet.addElement(table.TableColumn(visibility="collapse"))
    currencies = iter(["USD", "JPY", "EUR"])
    for row in [[(name, "General", name) for name in HEADER], *formatted_rows()]:
        sheet.addElement(line := table.TableRow())
        for at, (value, code, shown) in enumerate(row):
            about = {"valuetype": "percentage" if "%" in code else "float", "value": value}
            if isinstance(value, str):
                about = {"valuetype": "string"}
            elif at == 2:
                about |= {"valuetype": "currency", "currency": next(currencies)}
            elif at == 5:
                about = {"valuetype": "time", "timevalue": f"PT{shown.replace(':', 'H')}M00S"}
            line.addElement(cell := table.TableCell(**about))
            cell.addElement(text.P(text=shown))
    book.spreadsheet.addElement(sheet)
    book.save(path)


WRITERS = {"csv": write_csv, "xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}


@pytest.mark.parametrize("kind", WRITERS)
def test_cells_are_read_as_they_are_shown(tmp_path, kind):
    WRITERS[kind](path := tmp_path / f"t.{kind}")
    assert read(path, "SELECT * FROM t") == SHOWN
    assert read(path, "SELECT sum(cost_USD), sum(cost_JPY) FROM t") == [[100, 20000]]
    if kind != "csv":
        assert read(path, "SELECT count(secret) FROM t", include_hidden=True) == [[3]]


def test_a_hidden_sheet_is_read_only_when_asked_for(tmp_path):
    book = openpyxl.load_workbook(save_sheets(tmp_path / "t.xlsx", a=[["n"], [1]], b=[["m"], [2]]))
    book["b"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    assert table_names(path) == ["a"]
    assert table_names(path, include_hidden=True) == ["a", "b"]


@pytest.mark.parametrize(
    ("formula", "result", "rows"),
    [
        ("=SUM(B2:B4)", 6, 3),
        ("=SUBTOTAL(109,B2:B4)", 4, 3),
        ("=MAX($B$2:$B$4)", 3, 3),
        ("=B2+B3-B4", 0, 3),
        ("=B4*2", 6, 4),
        ("=SUM(other!B2:B4)", 50, 4),
        ("=SUM(C2:C4)", 50, 4),
    ],
)
def test_a_formula_over_its_own_column_marks_a_total(tmp_path, formula, result, rows):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", "w", "x", "y", "z"])
        sheet.write_column(0, 1, ["n", 1, 2, 3])
        sheet.write_formula(4, 1, formula, value=result)
    assert read(path, "SELECT count(*) FROM t") == [[rows]]


def test_a_merged_header(tmp_path):
    rows = [["Branch", dt.date(2022, 4, 1), None, "Loans"], [None, "Books", "Discs", 2022, 2023]]
    book = openpyxl.load_workbook(save_sheets(tmp_path / "t.xlsx", t=[*rows, ["A", 9, 4, 10, 11]]))
    for cells in ("A1:A2", "B1:C1", "D1:E1"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "t.xlsx")
    assert read(path, 'SELECT Branch, "2022-04-01 Discs", "Loans 2023" FROM t') == [["A", 4, 11]]


def test_a_stray_cell_far_below(tmp_path):
    book = openpyxl.load_workbook(save_sheets(tmp_path / "t.xlsx", t=[["a", "n"], ["x", 1]]))
    book.active["C200000"] = "note"
    book.save(path := tmp_path / "t.xlsx")
    assert read(path, "SELECT * FROM t") == [["x", 1]]


FIRST, SECOND = [["item", "pay"], ["x", 4], ["y", 7]], [["pay", "item"], [0.5, "z"]]


@pytest.mark.parametrize("names", [("Q1", "Q2"), ("Jan", "February"), ("North", "South")])
def test_sheets_with_the_same_columns_are_one_table(tmp_path, names):
    path = save_sheets(tmp_path / "t.xlsx", **dict(zip(names, [FIRST, SECOND], strict=True)))
    assert table_names(path) == ["t"]
    totals = read(path, "SELECT sheet, sum(pay) FROM t GROUP BY 1 ORDER BY 2 DESC")
    assert totals == [[names[0], 11], [names[1], Decimal("0.5")]]
    assert read(path, f"SELECT * FROM {names[0]}") == FIRST[1:]


@pytest.mark.parametrize(
    "sheets",
    [
        {"Actual": FIRST, "Budget": SECOND},
        {"Data": FIRST, "Sorted": [FIRST[0], FIRST[2], FIRST[1]]},
        {"Pay v1": FIRST, "Pay v2": SECOND},
        {"Cars": [["id", "pay"], [1, 4]], "Vans": [["id", "pay"], [1, 9]]},
        {"Firm": [["item", "pay"], ["x", 11.5]], "North": FIRST, "South": SECOND},
    ],
    ids=" ".join,
)
def test_sheets_that_do_not_add_up_stay_apart(tmp_path, sheets):
    assert table_names(save_sheets(tmp_path / "t.xlsx", **sheets)) == list(sheets)


def test_monthly_files_are_one_table(tmp_path):
    for name, n in (("sales_2024-01", 4), ("sales_2024-02", 7), ("returns", 1)):
        (tmp_path / f"{name}.csv").write_text(f"item,n\nx,{n}\n")
    assert table_names(tmp_path) == ["returns", "sales"]
    assert read(tmp_path, "SELECT sum(n) FROM sales") == [[11]]


@pytest.mark.parametrize("hidden", ["Q1", "t"])
def test_a_column_hidden_in_one_sheet_is_hidden_in_the_whole(tmp_path, hidden):
    path = save_sheets(tmp_path / "t.xlsx", Q1=FIRST, Q2=SECOND)
    (tmp_path / "t.xlsx.glossary").write_text(f"hide {hidden}.pay\n")
    with rosesql.connect(path) as db:
        for name in ("Q1", "t"):
            assert db.sql(f"SELECT item FROM {name}").rows[0][0] == "x"
            refusal = db.sql(f"SELECT pay FROM {name}")
            assert "hides" in refusal.message
            assert not refusal.rows


def test_a_look_up_sheet_is_joined(tmp_path):
    sales = [["area", "n"], ["N", 4], ["S", 7], ["N", 2]]
    path = save_sheets(
        tmp_path / "t.xlsx", sales=sales, heads=[["area", "head"], ["N", "A"], ["S", "B"]]
    )
    with closing(open_files(path, 10)) as source:
        [key] = study(source).catalog.foreign_keys
    assert (key.table, key.columns, key.target) == ("sales", ("area",), "heads")
