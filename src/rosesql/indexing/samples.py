"""Reads a bounded sample of each column, and what it says about the column."""

import re
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.errors import DeadlineError, QueryError
from rosesql.sources.base import Source

SAMPLED_ROWS = 100_000
VALUES_PER_COLUMN = 10_000
LONGEST_VALUE = 100

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")
_YEAR = re.compile(r"(1[89]\d\d|20[0-4]\d)(\.0)?")
_STANDS_FOR_MISSING = frozenset({"", "null", "none", "n/a", "na", "-"})


@dataclass(frozen=True)
class Sample:
    counts: dict[Any, int]
    """Rows for each value, commonest first."""
    complete: bool


Samples = dict[tuple[str, str], Sample]


def read_samples(source: Source, catalog: Catalog) -> Samples:
    """Views are left out, because even their first row can take minutes."""
    samples = {}
    for table in (table for table in catalog.tables if not table.is_view):
        for column in (c for c in table.columns if "BLOB" not in c.type.upper()):
            try:
                result = source.run(_sample_query(column, source.dialect), VALUES_PER_COLUMN)
            except (QueryError, DeadlineError):
                continue  # The column can still be queried; only its values go unlinked.
            counts = {value: rows for value, rows in result.rows if _is_short(value)}
            whole = len(counts) == len(result.rows) and sum(counts.values()) < SAMPLED_ROWS
            samples[table.name, column.name] = Sample(counts, whole and not result.truncated)
    return samples


def describe_column(column: Column, table: Table, samples: Samples) -> Column:
    is_key = table.primary_key == (column.name,)
    sample = samples.get((table.name, column.name))
    counts = {v: rows for v, rows in (sample.counts if sample else {}).items() if v is not None}
    if not sample or not counts:
        return replace(column, unique=is_key)
    return replace(
        column,
        holds=_holds(list(counts)) or column.holds,
        part=Part.TIME if _are_years(list(counts)) else column.part,
        unique=is_key or (sample.complete and max(counts.values()) == 1),
        repeats=len(counts) <= 0.7 * sum(counts.values()) and len(counts) <= 300,
    )


def _sample_query(column: Column, dialect: str) -> str:
    name, table = (
        exp.to_identifier(text, quoted=True).sql(dialect) for text in (column.name, column.table)
    )
    rows = f"SELECT {name} AS cell FROM {table} LIMIT {SAMPLED_ROWS}"
    return f"SELECT cell, COUNT(*) FROM ({rows}) AS sample GROUP BY cell ORDER BY 2 DESC"


def _is_short(value: Any) -> bool:
    return not isinstance(value, str | bytes) or len(value) <= LONGEST_VALUE


def _are_years(values: list[Any]) -> bool:
    return len(values) > 2 and all(_YEAR.fullmatch(str(value)) for value in values)


def _holds(values: list[Any]) -> Holds | None:
    present = [v for v in values if str(v).strip().lower() not in _STANDS_FOR_MISSING]
    if not present:
        return None
    if all(isinstance(value, int | float) for value in present):
        return Holds.NUMBER
    if any(isinstance(value, bytes) for value in present):
        return Holds.OTHER
    if all(_NUMBER.fullmatch(str(value).strip()) for value in present):
        return Holds.NUMERIC_TEXT
    return Holds.DATE if all(_DATE.fullmatch(str(value)) for value in present) else Holds.TEXT
