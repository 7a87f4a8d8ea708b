import csv
import datetime as dt
import random
import re
import tomllib
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from rosesql.errors import SourceError
from rosesql.sources.files import open_files
from rosesql.sources.reading_options import ReadingOptions

CASES = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text("utf-8"))["case"]


def stored(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return dt.date.fromisoformat(text)
    return int(text) if text.isdigit() else text or None


def save(path, text):
    if path.suffix == ".csv":
        path.write_text(text)
        return path
    book = openpyxl.Workbook()
    for row in csv.reader(text.split("\n")):
        book.active.append([stored(cell) for cell in row])
    book.active.title = "t"
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_layout(case, name, tmp_path):
    path, options = save(tmp_path / name, case["text"]), ReadingOptions(**case.get("options", {}))
    if "asks" in case:
        with pytest.raises(SourceError, match=case["asks"]):
            open_files(path, 10, options)
        return
    with closing(open_files(path, 10, options)) as source:
        result = source.run("SELECT * FROM t", 100)
        tables = [table.name for table in source.catalog().tables]
    rows = (",".join("" if cell is None else str(cell) for cell in row) for row in result.rows)
    assert " ".join(rows) == case["rows"]
    assert result.columns == case.get("columns", ",".join(result.columns)).split(",")
    assert tables == case.get("tables", ["t"])


def test_subtotals_and_a_footer_in_a_long_table(tmp_path):
    chance, lines, whole = random.Random(0), ["area,item,n"], 0
    for area in "ABC":
        figures = [chance.randrange(1000) for _ in range(3_000)]
        lines += [f"{area},item {at},{n}" for at, n in enumerate(figures)]
        lines.append(f"{area},,{sum(figures)}")
        whole += sum(figures)
    text = "\n".join([*lines, f",,{whole}", ",,", "Printed by the shop,,"])
    with closing(open_files(save(tmp_path / "t.csv", text), 10)) as source:
        assert source.run("SELECT count(*), sum(n) FROM t", 1).rows == [[9_000, whole]]
