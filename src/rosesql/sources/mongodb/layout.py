"""Lays a collection out as tables: one for its documents, and one for each array in them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rosesql.catalog.names import singular
from rosesql.sources.mongodb.kinds import Kind, Kinds
from rosesql.sources.mongodb.shapes import Shape

Path = tuple[str, ...]


@dataclass(frozen=True)
class Place:
    """Where a column's value is. Level 0 is the document, and each array around it adds one."""

    level: int
    path: Path | None
    """From that level's document or element. None for the element's position."""
    shape: Shape = field(compare=False)

    @property
    def kinds(self) -> Kinds:
        return frozenset(self.shape.kinds)

    @property
    def is_nullable(self) -> bool:
        """A sample that starts at the smallest `_id` has met a null one."""
        is_id = (self.level, self.path) == (0, ("_id",))
        return self.path is not None and not (
            is_id and self.shape.kinds and not self.shape.has_null
        )


@dataclass(eq=False)
class Layout:
    name: str
    collection: str
    document: Shape
    columns: dict[str, Place] = field(default_factory=dict)
    key: tuple[str, ...] = ()
    is_view: bool = False
    parent: "Layout | None" = None
    array: Place | None = None
    """Where the parent holds these rows."""
    indexes: list[dict[str, Any]] = field(default_factory=list)
    """The collection's, as the server lists them. An array's table has none of its own."""

    @property
    def lineage(self) -> list["Layout"]:
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def parent_key(self) -> tuple[str, ...]:
        return self.key[:-1] if self.parent else ()

    def is_indexed(self, column: str) -> bool:
        place = self.columns.get(column)
        firsts = ["_id", *(next(iter(index["key"])) for index in self.lineage[0].indexes)]
        return place is not None and ".".join(self.dotted(place)) in firsts

    def dotted(self, place: Place) -> Path:
        """The path from the document, through its arrays."""
        arrays = (table.array for table in self.lineage[1 : place.level + 1])
        return tuple(name for part in (*arrays, place) if part for name in part.path or ())


class Tabulator:
    def __init__(self, collections: Collection[str]) -> None:
        self.tables: list[Layout] = []
        self.left_out: list[str] = []
        self._collections = collections

    def add(self, collection: str, document: Shape, has_ids: bool, is_view: bool) -> None:
        """Without ids that tell its documents apart, nothing could tie an array's rows to them."""
        table = Layout(self._free(collection, collection), collection, document, is_view=is_view)
        if has_ids and "_id" not in document.fields:
            document.fields["_id"] = Shape()
        document.fields = dict(sorted(document.fields.items(), key=lambda f: f[0] != "_id"))
        arrays = self._fill(table, document, 0, "value")
        if has_ids:
            table.key = tuple(n for n, p in table.columns.items() if (p.path or ())[:1] == ("_id",))
        if table.columns:
            self._finish(table, arrays)

    def _finish(self, table: Layout, arrays: list[Place]) -> None:
        self.tables.append(table)
        for array in arrays:
            if table.key and array.shape.element:
                self._add_child(table, array, array.shape.element)
            else:
                self._leave_out(table, array, "an array in documents that have no key")

    def _add_child(self, parent: Layout, array: Place, element: Shape) -> None:
        owner, own = singular(parent.name), _joined(array.path or ()) or "values"
        name = own if own.lower().startswith(f"{owner.lower()}_") else f"{owner}_{own}"
        table = Layout(
            self._free(name), parent.collection, parent.document, parent=parent, array=array
        )
        level = array.level + 1
        arrays = self._fill(table, element, level, singular(_joined((array.path or ())[-1:])))
        keys: dict[str, Place] = {}
        for column in parent.key:
            place = parent.columns[column]
            wanted = f"{owner}_{column.lstrip('_')}" if place.level == array.level else column
            keys[free_name(wanted, [*table.columns, *keys])] = place
        position = free_name("position", [*table.columns, *keys])
        table.columns = {
            **keys,
            **table.columns,
            position: Place(level, None, Shape({Kind.INTEGER})),
        }
        table.key = (*keys, position)
        self._finish(table, arrays)

    def _fill(self, table: Layout, shape: Shape, level: int, own_name: str) -> list[Place]:
        """Adds the columns, and gives the arrays."""
        arrays = []
        # A field keeps its own name, whatever nested field would be spelled the same.
        reserved = [name for name, inner in shape.fields.items() if not inner.fields]
        for place in _places(shape, level, ()):
            inner, path = place.shape, place.path or ()
            if inner.is_cut:
                self._leave_out(table, place, "fields too many or too deep")
            if inner.element:
                _absorb(inner.element, inner)
                arrays.append(place)
            elif inner.kinds == {Kind.OTHER}:
                self._leave_out(table, place, "a type that has no place in a table")
            elif inner.kinds or not (inner.fields or inner.is_cut or (level, path) == (0, ())):
                is_own = len(path) == 1 and path[0] not in ("_id", "")
                wanted = path[0] if is_own else _joined(path) or own_name or "value"
                if path == ("_id",) and "id" in map(str.lower, reserved):
                    is_own, wanted = True, "_id"
                name = free_name(wanted, [*table.columns, *(() if is_own else reserved)])
                table.columns[name] = place
        return arrays

    def _leave_out(self, table: Layout, place: Place, reason: str) -> None:
        self.left_out.append(f"{'.'.join((table.collection, *table.dotted(place)))} ({reason})")

    def _free(self, wanted: str, collection: str | None = None) -> str:
        others = [name for name in self._collections if collection is None]
        # SQLite keeps this prefix for itself.
        wanted = re.sub("(?i)^sqlite_", r"_\g<0>", wanted)
        return free_name(wanted, [*others, *(table.name for table in self.tables)])


def free_name(wanted: str, taken: Collection[str]) -> str:
    folded, name, number = {name.lower() for name in taken}, wanted, 1
    while name.lower() in folded:
        number += 1
        name = f"{wanted}_{number}"
    return name


def _places(shape: Shape, level: int, path: Path) -> Iterator[Place]:
    yield Place(level, path, shape)
    # A nested document with that many fields is a map, whose keys are data.
    if not shape.element and not (shape.is_cut and path):
        for name, inner in shape.fields.items():
            if name not in ("$ref", "$db"):
                yield from _places(inner, level, (*path, name))


def _absorb(element: Shape, single: Shape) -> None:
    """Where others have an array, a single value counts as an array of one."""
    element.kinds |= single.kinds
    for name, inner in single.fields.items():
        own = element.fields.setdefault(name, Shape())
        _absorb(own, inner)
        if inner.element:
            own.element = own.element or Shape()
            _absorb(own.element, inner.element)


def _joined(path: Path) -> str:
    return "_".join(name.lstrip("_$") for name in path)
