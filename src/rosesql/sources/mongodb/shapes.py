"""What a set of documents holds at each path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bson import DBRef

from rosesql.sources.mongodb.kinds import BY_TYPE_NAME, Kind, kind_of

DEEPEST = 8
MOST_FIELDS = 200
MOST_ELEMENTS = 1000

_KEPT_VALUES = 100
_KEYS = (Kind.ID, Kind.UUID, Kind.INTEGER, Kind.TEXT, Kind.PADDED)


@dataclass(eq=False)
class Shape:
    kinds: set[Kind] = field(default_factory=set)
    fields: dict[str, "Shape"] = field(default_factory=dict)
    element: "Shape | None" = None
    """What its arrays hold, if it was ever one."""
    has_null: bool = False
    is_cut: bool = False
    """Whether it had more fields, or deeper ones, than are kept."""
    values: dict[Any, None] = field(default_factory=dict)
    """A few that could be keys, to try references with."""

    def add(self, value: Any, depth: int = 0) -> None:
        value = value.as_doc() if isinstance(value, DBRef) else value
        if value is None:
            self.has_null = True
        elif not isinstance(value, Mapping | list):
            self.kinds.add(kind := kind_of(value))
            if kind in _KEYS and len(self.values) < _KEPT_VALUES and value != "":
                self.values[value] = None
        elif depth >= DEEPEST:
            self.is_cut = True
        elif isinstance(value, list):
            self.element = self.element or Shape()
            for item in value[:MOST_ELEMENTS]:
                self.element.add(item, depth + 1)
        else:
            for name, item in value.items():
                if name in self.fields or len(self.fields) < MOST_FIELDS:
                    self.fields.setdefault(name, Shape()).add(item, depth + 1)
                else:
                    self.is_cut = True

    def declare(self, schema: Mapping[str, Any]) -> None:
        """A validator's fields come first. Its types count where no value was seen."""
        names = schema.get("bsonType", ())
        if not self.kinds and isinstance(names, str) and names in BY_TYPE_NAME:
            self.kinds.add(BY_TYPE_NAME[names])
        declared = {}
        for name, inner in schema.get("properties", {}).items():
            declared[name] = self.fields.get(name) or Shape()
            declared[name].declare(inner)
        self.fields = declared | self.fields
        if isinstance(items := schema.get("items"), Mapping):
            self.element = self.element or Shape()
            self.element.declare(items)
