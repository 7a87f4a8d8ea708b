"""Finds the tables and columns that a glossary names."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from rosesql.catalog.glossary import Name, plain, written
from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.errors import InputError

_TYPO_SIMILARITY = 60


class Names:
    """Looks in the whole catalog, so that a hidden column is not reported as a missing one."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.visible = catalog
        self._tables = {_key(table.name): table for table in catalog.tables}
        self._columns: dict[str, list[Column]] = defaultdict(list)
        for column in (c for table in catalog.tables for c in table.columns):
            self._columns[_key(column.name)].append(column)

    def subject(self, name: Name) -> Table | Column:
        """A single word is a table if there is one, and else a column."""
        if len(name) == 1 and (table := self._tables.get(_key(name[0]))):
            if not self.visible.table(table.name):
                raise InputError(f"All of {table.name} depends on a hidden column. Leave it out.")
            return table
        if len(name) == 1 and not self.has_column(name[0]):
            known = [*(table.name for table in self._catalog.tables), *self._columns]
            raise _unknown("table or column", name, known)
        return self.column(name)

    def has_column(self, name: str) -> bool:
        return _key(name) in self._columns

    def column(self, name: Name) -> Column:
        found = self._columns.get(_key(name[-1]), [])
        known: Iterable[str] = self._columns
        if len(name) > 1:
            table = self._table(name[0])
            found = [column for column in found if column.table == table.name]
            known = [column.name for column in table.columns]
        # A view mostly repeats a table's column, which is then the one that is meant.
        found = [c for c in found if not self._catalog[c.table].is_view] or found
        found = [c for c in found if c.name == name[-1] and len(name) > 1] or found
        if not found:
            raise _unknown("column", name, known)
        if len(found) > 1:
            choices = " or ".join(written(c.table, c.name) for c in found[:3])
            raise InputError(f"{written(*name)} fits several columns. Say which, as {choices}.")
        column = found[0]
        shown = self.visible.table(column.table)
        if not shown or not shown.column(column.name):
            hidden = written(column.table, column.name)
            raise InputError(f"{hidden} is hidden. Remove this line, or the one that hides it.")
        return column

    def _table(self, name: str) -> Table:
        if table := self._tables.get(_key(name)):
            return table
        raise _unknown("table", (name,), [table.name for table in self._catalog.tables])


def _key(name: str) -> str:
    return plain(name).lower()


def _unknown(kind: str, name: Name, known: Iterable[str]) -> InputError:
    close = process.extractOne(
        name[-1], list(known), scorer=fuzz.ratio, processor=_key, score_cutoff=_TYPO_SIMILARITY
    )
    advice = f"Did you mean {written(close[0])}?" if close else "Check its spelling."
    return InputError(f"There is no {kind} {written(*name)}. {advice}")
