"""The official execution match of SParC and CoSQL."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlglot
from sqlglot.tokenizer_core import TokenType

from rosesql.errors import RoseSQLError
from rosesql.sources.base import Source
from rosesql.state.parsing import close_operator_gaps

Rows = Sequence[Sequence[Any]]

_MAX_ROWS = 2_000_000


def execution_match(source: Source, gold: str, predicted: str | None) -> bool:
    """A turn whose gold query does not run counts as wrong for every method."""
    if not predicted:
        return False
    try:
        expected = source.run(_comparable(gold, source.dialect), _MAX_ROWS).rows
        # One row more than the gold result is enough to tell them apart.
        actual = source.run(_comparable(predicted, source.dialect), len(expected) + 1).rows
    except RoseSQLError:
        return False
    return same_rows(expected, actual, ordered="order by" in gold.lower())


def same_rows(expected: Rows, actual: Rows, ordered: bool) -> bool:
    """Equal as bags, or as lists if `ordered`, under some order of the columns."""
    if len(expected) != len(actual):
        return False
    if not expected:
        return True
    if len(expected[0]) != len(actual[0]):
        return False
    wanted, found = list(zip(*expected, strict=True)), list(zip(*actual, strict=True))
    if ordered:
        return Counter(wanted) == Counter(found)
    return _can_align(wanted, [], found)


def _can_align(
    wanted: list[tuple[Any, ...]], chosen: list[tuple[Any, ...]], left: list[tuple[Any, ...]]
) -> bool:
    if not left:
        return True
    target = Counter(zip(*wanted[: len(chosen) + 1], strict=True))
    for column in dict.fromkeys(left):
        if Counter(zip(*chosen, column, strict=True)) == target:
            rest = list(left)
            rest.remove(column)
            if _can_align(wanted, [*chosen, column], rest):
                return True
    return False


def _comparable(sql: str, dialect: str) -> str:
    sql = close_operator_gaps(sql, dialect)
    for token in reversed(sqlglot.tokenize(sql, dialect)):
        if token.token_type is TokenType.DISTINCT:
            sql = sql[: token.start] + sql[token.end + 1 :]
    return sql
