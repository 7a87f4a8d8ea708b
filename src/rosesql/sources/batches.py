"""Cuts the rows that a cursor gives into results of bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_MAX_RESULT_BYTES = 128 * 1024 * 1024


class Batches:
    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        self._rows: Iterator[Sequence[Any]] = iter(rows)
        self._next = next(self._rows, None)

    @property
    def has_more(self) -> bool:
        return self._next is not None

    def take(self, max_rows: int) -> list[list[Any]]:
        rows: list[list[Any]] = []
        size = 0
        while self._next is not None and len(rows) < max_rows and size <= _MAX_RESULT_BYTES:
            rows.append(list(self._next))
            size += sum(len(cell) for cell in self._next if isinstance(cell, str | bytes))
            self._next = next(self._rows, None)
        return rows
