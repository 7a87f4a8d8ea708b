"""Whether two candidates give the same answer."""

from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import islice, product
from typing import Any

from rosesql.verifying.verifier import Candidate

_SIGNIFICANT_DIGITS = 9
_MOST_PAIRINGS = 50


def same_result(one: Candidate, other: Candidate) -> bool:
    """In any order of the columns, and whatever further columns one of them shows."""
    if one.turn.state.query == other.turn.state.query:
        return True
    if not one.result or not other.result:
        return False
    narrow, wide = sorted((one.result, other.result), key=lambda result: len(result.columns))
    if len(narrow.rows) != len(wide.rows) or not narrow.rows:
        return len(narrow.rows) == len(wide.rows)
    in_order = all(candidate.turn.state.query.order for candidate in (one, other))
    wanted, offered = _columns(narrow.rows), _columns(wide.rows)
    alike = [[each for each in offered if Counter(each) == Counter(column)] for column in wanted]
    rows = list(zip(*wanted, strict=True))
    pairings = (list(zip(*p, strict=True)) for p in islice(product(*alike), _MOST_PAIRINGS))
    return any(p == rows if in_order else Counter(p) == Counter(rows) for p in pairings)


def agree(one: Candidate, other: Candidate) -> bool:
    """Any two queries may find nothing, or begin with the same rows, so that shows nothing."""
    result = one.result
    is_telling = result and not result.truncated and any(any(row) for row in result.rows)
    is_the_same = one.turn.state.query == other.turn.state.query
    return is_the_same or (bool(is_telling) and same_result(one, other))


def _columns(rows: Sequence[Sequence[Any]]) -> list[list[Hashable]]:
    return [[_comparable(cell) for cell in column] for column in zip(*rows, strict=True)]


def _comparable(cell: object) -> Hashable:
    if isinstance(cell, float | Decimal):
        number = float(f"{cell:.{_SIGNIFICANT_DIGITS}g}")
        return number if number == number else "NaN"
    return cell if isinstance(cell, Hashable) else repr(cell)
