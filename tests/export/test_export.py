import csv
import json
import pickle
from dataclasses import asdict
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import openpyxl
import pyarrow.parquet
import pytest

import rosesql
from rosesql.cells import as_json
from rosesql.export import excel
from rosesql.export.columnar import write_parquet
from rosesql.export.table import Table
from rosesql.sources.base import Result

COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 12000) "
NOON = datetime(2024, 3, 1, 12, tzinfo=timezone(timedelta(hours=2)))
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "\t1", "{=A1}"]


@pytest.fixture
def database():
    with rosesql.connect(max_rows=10) as opened:
        yield opened


def read(path):
    match path.suffix:
        case ".csv" | ".tsv":
            with path.open(newline="", encoding="utf-8") as file:
                return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))
        case ".xlsx":
            return [list(row) for row in openpyxl.load_workbook(path).worksheets[0].values]
        case ".parquet":
            records = pyarrow.parquet.read_table(path).to_pylist()
        case ".json":
            records = json.loads(path.read_bytes())
        case _:
            records = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [list(records[0]), *(list(record.values()) for record in records)]


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_every_row_is_written_though_the_reply_was_cut(database, tmp_path, ending):
    reply = database.sql(f"{COUNTING} SELECT n, 'é, \"' || n AS n FROM c")
    path = tmp_path / f"all.{ending}"
    assert reply.truncated
    assert reply.export(path) == 12000
    header, *rows = read(path)
    assert header in (["n", "n"], ["n", "n_2"])
    assert [[int(n), text] for n, text in rows] == [[n, f'é, "{n}'] for n in range(1, 12001)]


def test_text_that_starts_like_a_formula_stays_text(database, tmp_path):
    texts = [*FORMULAS, "<r>x</r>", "-5", "a=b"]
    reply = database.sql(
        f"""SELECT column1 AS "=name", -7 FROM (VALUES ('{"'), ('".join(texts)}'))"""
    )
    reply.export(tmp_path / "a.csv")
    reply.export(tmp_path / "a.xlsx")
    header, *rows = read(tmp_path / "a.csv")
    assert header[0] == "'=name"
    assert rows == [[t, "-7"] for t in (*(f"'{f}" for f in FORMULAS[:-1]), *texts[-4:])]
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["Result"]["A"]
    assert [(c.data_type, c.value) for c in cells] == [("s", text) for text in ("=name", *texts)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (Decimal("19.90"), 19.9),
        (Decimal("12345678901234567890"), 12345678901234567890),
        (Decimal("0.12345678901234567890123"), "0.12345678901234567890123"),
        (Decimal("NaN"), "NaN"),
        (float("-inf"), "-Infinity"),
        (NOON, "2024-03-01T12:00:00+02:00"),
        (timedelta(days=1, seconds=5), "P1DT5S"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ({1: [date(2024, 1, 2), b"\xff", None, True]}, {"1": ["2024-01-02", "ff", None, True]}),
    ],
)
def test_a_cell_is_valid_json_and_exact(cell, expected):
    assert json.loads(json.dumps(as_json(cell), allow_nan=False)) == expected


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ([None, 2**62], "int64", None),
        ([1, 2**70], "decimal128(38, 0)", None),
        ([Decimal("1.5"), Decimal("1.125")], "decimal128(38, 3)", None),
        ([1, 2.5], "double", None),
        ([2**60, 2.5], "string", [str(2**60), "2.5"]),
        ([1, "n/a"], "string", ["1", "n/a"]),
        ([Decimal(1), Decimal("NaN")], "string", ["1", "NaN"]),
        ([NOON, NOON.astimezone(UTC)], "timestamp[us, tz=UTC]", None),
        ([date(1066, 1, 1), None], "date32[day]", None),
        ([time(1, 2), None], "time64[us]", None),
        ([b"\0", None], "binary", None),
        ([True, None], "bool", None),
    ],
)
def test_a_later_batch_may_widen_a_column(tmp_path, cells, kind, expected):
    with (tmp_path / "a").open("wb") as file:
        write_parquet(Table(["a"], [Result(["a"], [[cell]]) for cell in cells], {}), file)
    column = pyarrow.parquet.read_table(tmp_path / "a")["a"]
    assert (str(column.type), column.to_pylist()) == (kind, expected or cells)


def test_excel_rounds_nothing_and_goes_on_in_a_new_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "ROWS_IN_A_SHEET", 4)
    cells = [2**60, Decimal("19.90"), NOON, date(1066, 1, 1), datetime(2024, 1, 2, 3), float("nan")]
    table = Table(["a"], [Result(["a"], [[cell] for cell in cells])], {"SQL": "SELECT a"})
    with (tmp_path / "a.xlsx").open("wb") as file:
        excel.write_excel(table, file)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {sheet.title: [row[-1] for row in sheet.values] for sheet in book} == {
        "Result": ["a", str(2**60), 19.9, "2024-03-01T12:00:00+02:00"],
        "Result 2": ["a", "1066-01-01", datetime(2024, 1, 2, 3), "NaN"],
        "About": ["SELECT a"],
    }


def test_a_failed_export_leaves_the_old_file_and_nothing_else(database, tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_text("old")
    reply = database.sql("SELECT hex(zeroblob(20000))")
    with pytest.raises(rosesql.RoseSQLError, match="already exists"):
        reply.export(path)
    with pytest.raises(rosesql.RoseSQLError, match="longer than Excel's"):
        reply.export(path, overwrite=True)
    with pytest.raises(rosesql.RoseSQLError, match="Cannot write"):
        reply.export(tmp_path / "no" / "a.parquet")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_the_data_itself_is_never_overwritten(make_database, tmp_path):
    path = make_database("CREATE TABLE t (a)").rename(tmp_path / "data.db")
    (link := tmp_path / "link.csv").symlink_to(path)
    with rosesql.connect(path) as opened, pytest.raises(rosesql.RoseSQLError, match="data itself"):
        opened.sql("SELECT 1").export(link, overwrite=True)


def test_a_reply_stays_plain_data(database):
    reply = database.sql("SELECT 1")
    assert pickle.loads(pickle.dumps(reply)) == reply
    assert asdict(reply) == reply.to_dict()
