"""The names that one block of a query can see."""

from dataclasses import dataclass, field

from rosesql.state.query import Expression, Field, Source


@dataclass
class Entry:
    written: str
    """What the SQL calls this source, in lower case."""
    source: Source
    columns: list[str]
    merged: set[str] = field(default_factory=set)
    """Columns that USING made one with an earlier source's."""

    def field(self, name: str) -> Field | None:
        spelled = next((c for c in self.columns if c.lower() == name.lower()), None)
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

    def free_name(self, wanted: str) -> str:
        """A source is named after its table, so that equal queries lift to equal states."""
        scopes = self.chain() if self.sees_outer else [self]
        taken = {entry.source.name.lower() for scope in scopes for entry in scope.entries}
        name, number = wanted, 1
        while name.lower() in taken:
            number += 1
            name = f"{wanted}_{number}"
        return name

    def entry(self, written: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.written == written.lower()), None)

    def fields(self, name: str) -> list[Field]:
        found = (entry.field(name) for entry in self.entries if name.lower() not in entry.merged)
        return [match for match in found if match]
