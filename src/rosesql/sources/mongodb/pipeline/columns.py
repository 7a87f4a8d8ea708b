"""Reads a table's columns from the documents that pass through a pipeline."""

from dataclasses import dataclass, replace

from rosesql.sources.mongodb.kinds import (
    BY_TYPE_NAME,
    DATES,
    NUMBERS,
    Kind,
    read_kinds,
    stored_kinds,
)
from rosesql.sources.mongodb.layout import Layout, Path, Place
from rosesql.sources.mongodb.pipeline.conversions import (
    as_plain,
    as_text,
    is_type,
    numbers_in,
    without_decimals,
)
from rosesql.sources.mongodb.pipeline.terms import (
    Affinity,
    Expr,
    Stage,
    Term,
    computed,
    constant,
    declining,
    field_at,
    known,
    let,
    when,
)


@dataclass(frozen=True)
class Frame:
    """Where a document or an array's element is, and where that element's position."""

    path: Path
    position: Path = ()


@dataclass(frozen=True)
class Stored:
    table: Layout
    frames: tuple[Frame, ...]
    is_optional: bool = False

    def term(self, column: str) -> Term | None:
        if (place := self.table.columns.get(column)) is None:
            return None
        term = _read(self.raw(place), place)
        if not self.is_optional or term.is_null:
            return term
        if place.level < len(self.frames) - 1:
            # The parent is still there when a left join has found no element in it.
            term = replace(term, expr=when(known(field_at(self.frames[-1].position)), term.expr))
        return replace(term, nullable=True, may_be_missing=True)

    def raw(self, place: Place) -> Expr:
        frame = self.frames[place.level]
        return field_at(frame.position if place.path is None else (*frame.path, *place.path))

    def under(self, name: str, is_optional: bool) -> "Stored":
        frames = tuple(Frame((name, *f.path), (name, *f.position)) for f in self.frames)
        return Stored(self.table, frames, is_optional)

    def opened(
        self, child: Layout, frame: Frame, is_optional: bool
    ) -> tuple["Stored", list[Stage]]:
        """A row for each element of one of its arrays."""
        assert child.array
        array = self.raw(child.array)
        if child.array.shape.kinds or child.array.shape.fields:
            array = let(lambda v: when({"$isArray": [v]}, v, when(known(v), [v])), array)
        unwind: Stage = {"path": field_at(frame.path), "includeArrayIndex": frame.position[0]}
        if is_optional:
            unwind["preserveNullAndEmptyArrays"] = True
        stages = [{"$set": {frame.path[0]: array}}, {"$unwind": unwind}]
        return Stored(child, (*self.frames, frame), is_optional), stages


@dataclass(frozen=True)
class Derived:
    columns: dict[str, Term]

    def term(self, column: str) -> Term | None:
        return self.columns.get(column)

    def under(self, name: str, is_optional: bool) -> "Derived":
        moved = {column: term.at(f"{name}.{term.path}") for column, term in self.columns.items()}
        loose = {c: replace(t, nullable=True, may_be_missing=True) for c, t in moved.items()}
        return Derived(loose if is_optional else moved)


Binding = Stored | Derived


def _read(raw: Expr, place: Place) -> Term:
    stored, kinds = stored_kinds(place.kinds), read_kinds(place.kinds)
    affinity: Affinity | None = "numeric" if kinds & (NUMBERS | {Kind.BOOLEAN}) else "text"
    term = Term(raw, kinds, affinity if kinds else None, place.is_nullable, place.is_nullable)
    is_clean = not place.kinds & {Kind.NAN, Kind.OTHER} and not place.shape.fields
    if is_clean and (len(stored) < 2 or stored == kinds <= NUMBERS):
        return term
    if not stored:
        return constant(None)

    def by_type(value: Expr) -> Expr:
        branches = [
            {"case": is_type(value, *_type_names(kind)), "then": _as(kind, value, term)}
            for kind in sorted(stored)
        ]
        if Kind.NAN in place.kinds:
            branches.insert(0, {"case": {"$eq": [value, {"$toDouble": "NaN"}]}, "then": None})
        return {"$switch": {"branches": branches, "default": None}}

    return replace(term, expr=let(by_type, raw), nullable=True, may_be_missing=False)


def _type_names(kind: Kind) -> list[str]:
    wide = Kind.MOMENT if kind in DATES else Kind.BINARY if kind is Kind.UUID else kind
    return [name for name, named in BY_TYPE_NAME.items() if named is wide]


def _as(kind: Kind, value: Expr, column: Term) -> Expr:
    """A value of one kind, as the column gives it."""
    term = computed(value, kind)
    if column.kinds == {kind}:
        return value
    if kind in (Kind.UUID, Kind.BINARY):
        return declining("a field that mixes binary data with other types")
    if column.kinds == {Kind.TEXT}:
        return as_text(term).expr
    if kind is Kind.TEXT:
        return numbers_in(term).expr
    return as_plain(term if kind in column.kinds else without_decimals(term)).expr
