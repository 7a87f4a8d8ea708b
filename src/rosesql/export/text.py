"""CSV, TSV, JSON and JSON Lines."""

import codecs
import csv
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from rosesql.cells import as_json, as_text
from rosesql.export.table import Table

# A spreadsheet runs such text, also after spaces. A plain signed number is harmless.
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠＋－]|\s*[+-](?!\d+(\.\d+)?\Z)")


def write_csv(table: Table, file: IO[bytes], separator: str = ",") -> None:
    writer = csv.writer(_as_text(file), delimiter=separator)
    writer.writerow(map(_inert, table.columns))
    writer.writerows(map(_inert, row) for row in table.rows())


def write_tsv(table: Table, file: IO[bytes]) -> None:
    write_csv(table, file, "\t")


def write_json(table: Table, file: IO[bytes]) -> None:
    text = _as_text(file)
    text.write("[")
    for number, record in enumerate(_records(table)):
        text.write(f"{',' if number else ''}\n{record}")
    text.write("\n]\n")


def write_json_lines(table: Table, file: IO[bytes]) -> None:
    text = _as_text(file)
    for record in _records(table):
        text.write(f"{record}\n")


def _as_text(file: IO[bytes]) -> codecs.StreamWriter:
    return codecs.getwriter("utf-8")(file, "backslashreplace")


def _records(table: Table) -> Iterator[str]:
    names, encode = table.unique_columns, json.JSONEncoder(ensure_ascii=False).encode
    return (encode(dict(zip(names, map(as_json, row), strict=True))) for row in table.rows())


def _inert(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell if cell is None or type(cell) is int else as_text(cell)
