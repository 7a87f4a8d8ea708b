"""What a writer is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from rosesql.sources.base import Result


@dataclass
class Table:
    columns: list[str]
    results: Iterable[Result]
    about: dict[str, str]
    """Where the rows came from."""
    rows_read: int = 0

    def batches(self) -> Iterator[list[list[Any]]]:
        for result in self.results:
            self.rows_read += len(result.rows)
            yield result.rows

    def rows(self) -> Iterator[list[Any]]:
        return chain.from_iterable(self.batches())

    @property
    def unique_columns(self) -> list[str]:
        """For formats in which a second "name" would replace the first."""
        names: list[str] = []
        for name in self.columns:
            numbered = (f"{name}_{number}" for number in count(2))
            free = (n for n in numbered if n not in names and n not in self.columns)
            names.append(next(free) if name in names else name)
        return names
