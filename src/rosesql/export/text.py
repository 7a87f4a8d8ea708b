"""CSV, TSV, JSON and JSON Lines."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from rosesql.cells import as_json, as_text
from rosesql.export.table import Table

# A spreadsheet runs such text, also after spaces. A plain signed number is harmless.
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠＋－]|\s*[+-](?!\d+(\.\d+)?\Z)")


def write_csv(table: Table, path: Path, separator: str = ",") -> None:
    with _open(path) as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_inert, table.columns))
        writer.writerows(map(_inert, row) for row in table.rows())


def write_tsv(table: Table, path: Path) -> None:
    write_csv(table, path, "\t")


def write_json(table: Table, path: Path) -> None:
    with _open(path) as file:
        file.write("[")
        for number, record in enumerate(_records(table)):
            file.write(f"{',' if number else ''}\n{record}")
        file.write("\n]\n")


def write_json_lines(table: Table, path: Path) -> None:
    with _open(path) as file:
        file.writelines(f"{record}\n" for record in _records(table))


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def _records(table: Table) -> Iterator[str]:
    names, encode = table.unique_columns, json.JSONEncoder(ensure_ascii=False).encode
    return (encode(dict(zip(names, map(as_json, row), strict=True))) for row in table.rows())


def _inert(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell if cell is None or type(cell) is int else as_text(cell)
