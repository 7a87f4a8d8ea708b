"""JSON and JSON Lines: a row for each record, and a column for each field at any depth."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text, reason
from rosesql.sources.files.decoding import as_utf8
from rosesql.sources.files.grid import STORED_NUMBER, Grid, Workshop, exact_path, tidy, unique_names
from rosesql.sources.files.limits import (
    MAX_JSON_DEPTH,
    MAX_JSON_DOCUMENT_BYTES,
    MAX_ROW_BYTES,
    check_width,
)

# An object with more keys than this is a lookup table, not a group of fields.
_MOST_NESTED_FIELDS = 100
_Fields = tuple[str, ...]


def read_json(shop: Workshop, file: Path) -> Iterator[list[Grid]]:
    count = _load(shop, file)
    shape = _shape(shop, "records")
    lists = [path for path, inner in _fields(shape) if path and _is_records(inner)]
    if count == 1 and lists and file.suffix.lower() == ".json" and not _is_array(file):
        # One document that wraps its tables, as an API's reply does.
        if others := [".".join(path) for path, _ in _fields(shape) if path not in lists]:
            shop.note(file.name, f"left out what is not a list of records: {', '.join(others[:5])}")
        for path in lists:
            shop.engine.execute(
                "CREATE OR REPLACE TABLE listed AS SELECT "
                f"unnest(CAST(json_extract(json, {_pointer(path)}) AS JSON[])) AS json FROM records"
            )
            part = "_".join(path) if lists[1:] else ""
            yield [_flatten(shop, file.name, "listed", _shape(shop, "listed"), part)]
    elif count and shape:
        yield [_flatten(shop, file.name, "records", shape, "")]
    else:
        shop.note(file.name, "is empty, so it is left out")


def _is_array(file: Path) -> bool:
    with file.open("rb") as raw:
        return bool(re.match(rb"[^{]*\[", raw.read(4096)))


def _load(shop: Workshop, file: Path) -> int:
    text = as_utf8(shop, file)
    is_lines = file.suffix.lower() != ".json"
    format_ = "array" if not is_lines and _is_array(text) else "unstructured"
    largest = MAX_ROW_BYTES
    if format_ == "unstructured" and not is_lines:
        largest = max(largest, min(text.stat().st_size, MAX_JSON_DOCUMENT_BYTES))
    try:
        shop.engine.execute(
            f"CREATE OR REPLACE TABLE records AS SELECT json FROM read_json_objects("
            f"{exact_path(text)}, format = '{format_}', maximum_object_size = {largest}, "
            "hive_partitioning = false)"
        )
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" in str(error):
            problem = f"has a record over {largest >> 20} MiB. Save it as smaller JSON Lines"
        else:
            where = re.sub(r'.*in file ".*?",? ', "", reason(error)).partition(". ")[0]
            problem = f"is not valid JSON ({where}). Mend it, or export it again"
        raise SourceError(f"{file.name} {problem}.") from error
    _check_depth(shop, file.name)
    return len(shop.engine.table("records"))


def _check_depth(shop: Workshop, label: str) -> None:
    """Done on the text, because the engine's JSON functions recurse."""
    brackets = r"""regexp_replace(json::VARCHAR, '"(?:[^"\\]|\\.)*"|[^\[\]{}"]+', '', 'g')"""
    left = f"translate({brackets}, '{{}}', '[]')"
    for _ in range(MAX_JSON_DEPTH):
        left = f"replace({left}, '[]', '')"
    opened = "strlen(json::VARCHAR) - strlen(replace(replace(json::VARCHAR, '[', ''), '{', ''))"
    deep = f"CASE WHEN {opened} > {MAX_JSON_DEPTH} THEN {left} <> '' END"
    if shop.engine.execute(f"SELECT 1 FROM records WHERE {deep} LIMIT 1").fetchall():
        raise SourceError(f"{label} is nested over {MAX_JSON_DEPTH} deep. Export flatter records.")


def _shape(shop: Workshop, table: str) -> Any:
    """The fields of all the records together. Where they disagree in kind, the leaf is "JSON"."""
    [(shape,)] = shop.engine.execute(
        f"SELECT json_group_structure(json) FROM {table} WHERE json_type(json) <> 'NULL'"
    ).fetchall()
    return json.loads(shape or "null")


def _is_records(shape: Any) -> bool:
    return isinstance(shape, list) and isinstance(shape[0], dict)


def _fields(shape: Any, path: _Fields = ()) -> Iterator[tuple[_Fields, Any]]:
    if isinstance(shape, dict) and shape and (not path or len(shape) <= _MOST_NESTED_FIELDS):
        for key, inner in shape.items():
            yield from _fields(inner, (*path, key))
    else:
        yield path, shape


def _pointer(path: _Fields) -> str:
    steps = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)
    return quote_text(steps or "$")


def _flatten(shop: Workshop, label: str, table: str, shape: Any, part: str) -> Grid:
    fields = dict(_fields(shape))
    if () in fields:
        raise SourceError(f'{label} is not a list of records. Save it as [{{"name": value}}, ...].')
    check_width(label, len(fields))
    pointers = f"[{', '.join(map(_pointer, fields))}]"
    cells = ", ".join(
        f"if(kinds[{i}] IN ('BIGINT', 'UBIGINT', 'DOUBLE'), '{STORED_NUMBER}' || texts[{i}], "
        f"{tidy(f'texts[{i}]')}) AS c{i}"
        for i in range(1, len(fields) + 1)
    )
    shop.engine.execute(
        f"CREATE OR REPLACE TABLE grid AS SELECT {cells} FROM (SELECT json_type(json, {pointers}) "
        f"AS kinds, json_extract_string(json, {pointers}) AS texts FROM {table})"
    )
    wanted = [" ".join("_".join(p).split()) or f"column_{i}" for i, p in enumerate(fields, 1)]
    names = {f"c{i}": name for i, name in enumerate(unique_names(wanted), 1)}
    grid = Grid(shop, label, names, part, is_sheet=False)
    for name, inner in zip(names.values(), fields.values(), strict=True):
        if isinstance(inner, list | dict):
            grid.note(f'column "{name}" holds lists or objects, which are kept as JSON text')
    [(empty,)] = grid.fetch(f"SELECT count(*) - (SELECT count(*) FROM {grid.body}) FROM grid")
    if empty:
        grid.note(f"left out {empty:,} of its records, which hold no value")
    return grid
