import csv
import datetime as dt
import os
import resource
import tomllib
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosesql
from rosesql.errors import InputError, QueryError, SourceError
from rosesql.sources.files import cache, open_files, sheet_formats
from rosesql.sources.files.grid import Grid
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
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["Z1048576"] = "x"
    book.save(tmp_path / "stray.xlsx")
    (tmp_path / "wide.csv").write_text("a," * 2_000 + "a\n")
    (tmp_path / "deep.jsonl").write_text('{"a":' * 5_000 + "1" + "}" * 5_000)
    for name, said in (
        ("far.xlsx", "spans"),
        ("stray.xlsx", "stray cells"),
        ("wide.csv", "columns"),
        ("deep.jsonl", "nested"),
    ):
        with pytest.raises(SourceError, match=said):
            read(tmp_path / name)
    monkeypatch.setattr(sheet_formats, "MAX_UNPACKED_BYTES", 100)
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


def test_a_corrupt_copy_is_made_again(tmp_path):
    (path := tmp_path / "t.csv").write_text("n\n1\n")
    read(path)
    [copy] = cache.home().rglob("*.duckdb")
    data, before = copy.read_bytes(), copy.stat()
    copy.write_bytes(data[:20_000] + b"\xff" * (len(data) - 20_000))
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read(path)[0].rows == [[1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("room", [1_000, 100_000])
def test_a_full_disk_is_not_blamed_on_the_file(tmp_path, room, encoding):
    (path := tmp_path / "t.csv").write_text("a,n\n" + "x,1\n" * 2_000, encoding)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(SourceError, match=r"no room.*ROSESQL_HOME"):
            read(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(read(path)[0].rows) == 2_000


def test_a_wide_file_takes_no_more_queries_than_a_narrow_one(tmp_path, monkeypatch):
    asked, fetch = [], Grid.fetch
    monkeypatch.setattr(
        Grid, "fetch", lambda grid, sql: asked.append(grid.label) or fetch(grid, sql)
    )
    for name, width in (("narrow", 5), ("wide", 200)):
        rows = [[f"m{i}" for i in range(width)], [" 7"] * width, ["12 "] * width]
        (tmp_path / f"{name}.csv").write_text("\n".join(map(",".join, rows)))
        assert read(tmp_path / f"{name}.csv", name)[0].rows == [[7] * width, [12] * width]
    assert asked.count("wide.csv") == asked.count("narrow.csv")


def test_an_accent_far_down_the_file(tmp_path):
    text = "name,n\n" + "plain name,1\n" * 30_000 + "Françoise Müller à côté,2\n"
    (path := tmp_path / "t.csv").write_text(text, "cp1252")
    assert read(path)[0].rows[-1] == ["Françoise Müller à côté", 2]


def test_notes_show_no_hidden_cell(tmp_path):
    (path := tmp_path / "pay.csv").write_text(
        "name,salary,ssn\nAnn,91000,111-22\nCy,48000 (part time),333-44\nDi,61000,444-55,extra\n"
        "Total,200000\n"
    )
    assert "444-55" in " ".join(read(path, "pay")[1])
    (tmp_path / "pay.csv.glossary").write_text("hide pay.salary\nhide pay.ssn\n")
    with rosesql.connect(path) as db:
        said = db.sql("SELECT name FROM pay").message
    assert "row 4" in said
    assert not [
        secret for secret in ("48000", "61000", "200000", "444", "salary") if secret in said
    ]


def test_a_shifted_row_shows_no_hidden_cell(tmp_path):
    (path := tmp_path / "pay.csv").write_text(
        "name,ssn,city,team\nAnn,111-22,Graz,a\nBo,222-33,Lyon,b\nCy, Jr,333-44,Oslo,c\n"
    )
    (tmp_path / "pay.csv.glossary").write_text("hide pay.ssn\n")
    with rosesql.connect(path) as db:
        assert db.sql("SELECT city FROM pay").kind == "error"
        assert "row 4" in db.sql("SELECT name, team FROM pay").message


def test_a_question_about_a_column_shows_no_cell(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,born\nx,03/04/1981\n")
    with pytest.raises(SourceError, match="born") as raised:
        read(path)
    assert "1981" not in str(raised.value)


@pytest.mark.parametrize(
    "option",
    ["date_order", "decimal", "encoding", "separator", "header_row", "total_rows", "blank_labels"],
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(InputError, match=option.replace("_", "-")):
        ReadingOptions(**{option: "wrong"})
