"""Turns any engine's cells into plain values, and says what kind they are."""

import math
import re
from collections.abc import Collection
from datetime import date, time
from decimal import Decimal
from uuid import UUID

from rosesql.catalog.profile import Plain
from rosesql.catalog.schema import Holds
from rosesql.indexing.reading import LONGEST_VALUE

_NUMBER = re.compile(r"-?(0|0{8}|[1-9]\d*)(\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")
_YEAR = re.compile(r"(1[89]\d\d|20[0-4]\d)(\.0)?")
_STANDS_FOR_MISSING = frozenset({"", "null", "none", "n/a", "na", "-"})


def plain(cell: object) -> Plain | None:
    """None for what nobody would type in a question: long text, bytes, NaN."""
    if isinstance(cell, str):
        return cell if len(cell) <= LONGEST_VALUE else None
    if isinstance(cell, int):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, Decimal) and cell.is_finite():
        return int(cell) if cell == cell.to_integral_value() else plain(float(cell))
    return str(cell) if isinstance(cell, date | time | UUID) else None


def stands_for_missing(text: str) -> bool:
    return text.strip().lower() in _STANDS_FOR_MISSING


def holds(cells: Collection[object]) -> Holds | None:
    """None where the cells say no more than the declared type."""
    present = [
        cell
        for cell in cells
        if not isinstance(cell, str)
        or (len(cell) <= LONGEST_VALUE and not stands_for_missing(cell))
    ]
    kinds = set(map(type, present))
    if any(issubclass(kind, bool | bytes) for kind in kinds):
        return Holds.OTHER
    if not kinds or not all(issubclass(k, int | float | Decimal | str | date) for k in kinds):
        return None
    if all(issubclass(kind, int | float | Decimal) for kind in kinds):
        return Holds.NUMBER
    if all(_NUMBER.fullmatch(str(cell).strip()) for cell in present):
        return Holds.NUMERIC_TEXT
    return Holds.DATE if all(_DATE.fullmatch(str(cell)) for cell in present) else Holds.TEXT


def are_years(values: Collection[Plain]) -> bool:
    return len(values) > 2 and all(_YEAR.fullmatch(str(value)) for value in values)
