import csv
import datetime as dt
import tomllib
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rosesql.errors import InputError, QueryError, SourceError
from rosesql.sources.files import cache, open_files, workbook
from rosesql.sources.reading_options import ReadingOptions

CASES = tomllib.loads(Path(__file__).with_name("saved_files.toml").read_text("utf-8"))["case"]


def read(path, table="t", **options):
    with closing(open_files(path, 10, ReadingOptions(**options))) as source:
        return source.run(f'SELECT * FROM "{table}"', 100_000), source.notes


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    path = tmp_path / case.get("file", "t.csv")
    path.write_bytes(case["text"].encode(case.get("encoding", "utf-8")))
    if "error" in case:
        with pytest.raises(SourceError, match=case["error"]):
            read(path)
        return
    result, notes = read(path, **case.get("options", {}))
    assert ["|".join(map(str, row)) for row in result.rows] == case["rows"]
    assert result.columns == case.get("columns", result.columns)
    for note, part in zip(notes, case.get("notes", []), strict=True):
        assert part in note


@settings(max_examples=25)
@given(
    rows=st.lists(
        st.tuples(
            st.from_regex(r'x[a-cé,;"\n ]{0,6}y', fullmatch=True),
            st.dates(dt.date(1990, 1, 1), dt.date(2040, 1, 1)),
            st.decimals(-(10**9), 10**9, places=2),
        ),
        max_size=6,
    ),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y"]),
    money=st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", " {:,.2f} € "]),
    marks=st.sampled_from([",.", ".,", "\u00a0,"]),
    title=st.booleans(),
)
def test_any_style_reads_the_same(
    tmp_path_factory, rows, separator, encoding, line_end, day, money, marks, title
):
    rows = [("first", dt.date(2024, 1, 31), Decimal("1234.50")), *rows]
    path = tmp_path_factory.mktemp("style") / "t.csv"
    with path.open("w", encoding=encoding, newline="") as out:
        writer = csv.writer(out, delimiter=separator, lineterminator=line_end)
        writer.writerows([["Report"], []] * title + [["name", "day", "amount"]])
        for name, date, amount in rows:
            spelt = money.format(amount).translate(str.maketrans(",.", marks))
            writer.writerow([name, date.strftime(day), spelt])
    assert read(path)[0].rows == [list(row) for row in rows]


def test_the_last_row_decides_the_type(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("a,n\n" + "x,1\n" * 30_000 + "x,0.5\n")
    assert read(path)[0].rows[-1] == ["x", Decimal("0.5")]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "sales"
    day = dt.date(2024, 3, 4)
    for row in (["Sales"], [], ["area", "day", "n"], ["N", day, 0.1 + 0.2], [None, day, 1.234]):
        sheet.append(row)
    sheet.append(["S", day, "#DIV/0!"])
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A4:A5")
    other = book.create_sheet("staff")
    other["B3"], other["B4"] = "name", "Ann"
    book.save(path := tmp_path / "t.xlsx")
    result, notes = read(path, "sales")
    assert result.rows == [
        ["N", day, Decimal("0.3")],
        ["N", day, Decimal("1.234")],
        ["S", day, None],
    ]
    assert "#DIV/0!" in notes[0]
    assert read(path, "staff", header_row=3)[0].rows == [["Ann"]]


def test_limits(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ100000"] = "x"
    book.save(tmp_path / "far.xlsx")
    (tmp_path / "wide.csv").write_text("a," * 2_000 + "a\n")
    (tmp_path / "deep.jsonl").write_text('{"a":' * 5_000 + "1" + "}" * 5_000)
    for name, said in (("far.xlsx", "spans"), ("wide.csv", "columns"), ("deep.jsonl", "nested")):
        with pytest.raises(SourceError, match=said):
            read(tmp_path / name)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(SourceError, match="unpacks"):
        read(tmp_path / "far.xlsx")


def test_a_folder_that_changes_while_open(tmp_path):
    (tmp_path / "a [1].csv").write_text("n,pay\n1,5\n")
    pd.DataFrame({"n": [2]}).to_parquet(tmp_path / "b.parquet")
    for name in ("~$b.xlsx", ".hidden.csv", "read me.pdf"):
        (tmp_path / name).write_text("x")
    with closing(open_files(tmp_path, 10)) as source:
        assert [table.name for table in source.catalog().tables] == ["a [1]", "b"]
        assert "read me.pdf" in source.notes[0]
        source.hide([("a [1]", "pay")])
        (tmp_path / "a [1].csv").write_text("n,pay\n7,5\n")
        assert source.run('SELECT n FROM "a [1]"', 5).rows == [[7]]
        with pytest.raises(QueryError, match="hides"):
            source.run('SELECT pay FROM "a [1]"', 5)


def test_the_cache_is_reused_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 1)
    for name in "tu":
        (tmp_path / f"{name}.csv").write_text("n\n1\n")
        read(tmp_path / f"{name}.csv", name)
    [copy] = cache.home().rglob("*.duckdb")
    made = copy.stat().st_mtime_ns
    assert read(tmp_path / "u.csv", "u")[0].rows == [[1]]
    assert copy.stat().st_mtime_ns == made


@pytest.mark.parametrize("option", ["date_order", "decimal", "encoding", "separator", "header_row"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(InputError, match=option.replace("_", "-")):
        ReadingOptions(**{option: "wrong"})
