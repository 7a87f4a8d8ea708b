"""What a database must offer."""

from dataclasses import dataclass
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

    def catalog(self) -> Catalog:
        """The tables and keys that the database declares."""

    def run(self, sql: str, max_rows: int) -> Result:
        """Run one reading query within the deadline, and refuse anything else."""

    def close(self) -> None: ...
