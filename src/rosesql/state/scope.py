"""The names that one block of a query can see."""

from dataclasses import dataclass, field

from rosesql.state.query import Expression, Field, Source

_ROW_IDS = frozenset({"rowid", "oid", "_rowid_"})


@dataclass
class Entry:
    written: str
    """What the SQL calls this source, in lower case."""
    source: Source
    columns: list[str]
    merged: set[str] = field(default_factory=set)
    """Columns that USING made one with an earlier source's."""

    def field(self, name: str) -> Field | None:
        # The exact spelling wins, because SQLite tells "É" from "é".
        alike = (c for c in self.columns if c.lower() == name.lower())
        spelled = name if name in self.columns else next(alike, None)
        return None if spelled is None else Field(self.source.name, spelled)


@dataclass
class Scope:
    outer: "Scope | None" = None
    definitions: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    """Each named query's spelling and columns, by its lower-case name."""
    entries: list[Entry] = field(default_factory=list)
    labels: dict[str, Expression] = field(default_factory=dict)
    sees_outer: bool = False

    def chain(self) -> list["Scope"]:
        return [self, *(self.outer.chain() if self.outer else [])]

    def definition(self, name: str) -> tuple[str, list[str]] | None:
        found = (scope.definitions.get(name.lower()) for scope in self.chain())
        return next(filter(None, found), None)

    def free_name(self, wanted: str, everywhere: bool = False) -> str:
        """A source is named after its table, so that equal queries lift to equal states."""
        scopes = self.chain() if self.sees_outer or everywhere else [self]
        taken = {entry.source.name.lower() for scope in scopes for entry in scope.entries}
        name, number = wanted, 1
        while name.lower() in taken:
            number += 1
            name = f"{wanted}_{number}"
        return name

    def row_id(self, table: str, name: str) -> Field | None:
        """SQLite's hidden column, which only a stored table has."""
        entries = [entry for entry in self.entries if table.lower() in ("", entry.written)]
        if name.lower() not in _ROW_IDS or len(entries) != 1:
            return None
        source = entries[0].source
        stored = source.table and not self.definition(source.table)
        return Field(source.name, name.lower()) if stored else None

    def entry(self, written: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.written == written.lower()), None)

    def fields(self, name: str) -> list[Field]:
        found = (entry.field(name) for entry in self.entries if name.lower() not in entry.merged)
        return [match for match in found if match]
