"""What a database must offer."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from rosesql.catalog.schema import Catalog


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False


class Source(Protocol):
    name: str
    dialect: str
    path: Path

    def catalog(self) -> Catalog:
        """The tables and keys that the database declares."""

    def run(self, sql: str, max_rows: int) -> Result:
        """Run one reading query within the deadline, and refuse anything else."""

    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        """From now on, neither list nor read these columns, nor what views derive from them."""

    def close(self) -> None: ...
