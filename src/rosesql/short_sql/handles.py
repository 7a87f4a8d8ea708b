"""The model's names for tables and columns.

Handles are plain snake case: they cost few tokens, need no quotes, and can carry no instruction.
"""

from collections.abc import Iterable

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Table
from rosesql.short_sql import DIALECT
from rosesql.state.identifiers import needs_quotes

_LONGEST_HANDLE = 48


class Handles:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._tables = _assign(table.name for table in catalog.tables)
        self._columns: dict[str, dict[str, str]] = {}
        self._table_names = {handle: name for name, handle in self._tables.items()}

    def table(self, name: str) -> str:
        return self._tables.get(name, name)

    def column(self, table: str, name: str) -> str:
        return self._columns_of(table).get(name, name)

    def find_table(self, handle: str) -> Table | None:
        return self._catalog.table(self._table_names.get(handle.lower(), handle))

    def find_column(self, table: str, handle: str) -> str | None:
        own = self._columns_of(table).items()
        return next((name for name, h in own if handle.lower() in (h, name.lower())), None)

    def _columns_of(self, name: str) -> dict[str, str]:
        """Assigned on first use, since most tables of a wide schema are never shown."""
        if name not in self._columns and name in self._tables:
            self._columns[name] = _assign(column.name for column in self._catalog[name].askable)
        return self._columns.get(name, {})


def handle_of(name: str) -> str:
    handle = "_".join(words(name))[:_LONGEST_HANDLE] or "unnamed"
    handle = f"_{handle}" if handle[0].isdigit() else handle
    return f"{handle}_" if handle.isascii() and needs_quotes(handle, DIALECT) else handle


def _assign(names: Iterable[str]) -> dict[str, str]:
    handles: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        handle = handle_of(name)
        while handle in taken:
            handle += "_"
        handles[name] = handle
        taken.add(handle)
    return handles
