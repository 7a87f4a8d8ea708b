"""Dates that came as text, as SQLite's all do, for the formats that have a type for dates."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII
)
_DAY = len("2024-01-31")

Rows = list[list[Any]]


def with_dates(batches: Iterable[Rows]) -> Iterator[Rows]:
    """A column holds dates if all its cells do, in the first batch in which it has any."""
    kinds: dict[int, type[date] | None] = {}
    for rows in batches:
        for at in range(len(rows[0]) if rows else 0):
            if at not in kinds and (cells := [row[at] for row in rows if row[at] is not None]):
                is_dated = all(_read(cell, datetime) is not cell for cell in cells)
                has_times = is_dated and any(len(cell) > _DAY for cell in cells)
                kinds[at] = datetime if has_times else date if is_dated else None
        if any(kinds.values()):
            rows = [[_read(cell, kinds.get(at)) for at, cell in enumerate(row)] for row in rows]
        yield rows


def _read(cell: Any, kind: type[date] | None) -> Any:
    if kind and isinstance(cell, str) and _ISO.fullmatch(cell):
        with suppress(ValueError):
            return (datetime if len(cell) > _DAY else kind).fromisoformat(cell)
    return cell
