"""Turns what a server lists, in several schemas, into a catalog of unique names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from rosesql.catalog.declarations import with_declarations
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table

Place = tuple[str, str]
"""A schema and a table."""

_HOLDS_BY_TYPE = (
    (Holds.OTHER, r".*\[\]$|interval|array|map|row"),
    (Holds.DATE, r"(small)?(date|time)(?!range|multirange)"),
    (Holds.TEXT, r"n?(var)?char|bpchar|(tiny|medium|long|ci|n)?text|n?clob|string|enum|set\b"),
    (
        Holds.NUMBER,
        r"(tiny|small|medium|big|u)?int(eger|\d*)\b|num(eric|ber)|decimal|real|float|double|bool"
        r"|year|money|bit\(1\)",
    ),
)


class ListedTable(NamedTuple):
    schema: str
    name: str
    is_view: bool
    comment: str | None
    in_reach: bool
    """Whether its name alone finds it."""
    is_materialized: bool = False


class ListedColumn(NamedTuple):
    schema: str
    table: str
    name: str
    type: str
    nullable: bool
    comment: str | None = None
    formula: str | None = None
    choices: list[str] | None = None


class ListedKey(NamedTuple):
    place: Place
    columns: tuple[str, ...]
    target: Place | None = None
    """None for a primary key."""
    target_columns: tuple[str, ...] = ()


@dataclass
class Listing:
    tables: list[ListedTable] = field(default_factory=list)
    columns: list[ListedColumn] = field(default_factory=list)
    keys: list[ListedKey] = field(default_factory=list)
    checks: list[tuple[str, ...]] = field(default_factory=list)
    """A schema, a table and a condition."""

    def names(self) -> dict[Place, str]:
        """What each table is called in the catalog."""
        uses = Counter(table.name.lower() for table in self.tables)
        taken = {name for name, times in uses.items() if times == 1}
        names = {}
        for schema, name, *_ in self.tables:
            names[schema, name] = name
            if uses[name.lower()] > 1:
                free = next(n for n in _numbered(f"{schema}_{name}") if n.lower() not in taken)
                taken.add(free.lower())
                names[schema, name] = free
        return names

    def catalog(self, dialect: str) -> Catalog:
        names = self.names()
        columns: dict[Place, list[Column]] = defaultdict(list)
        formulas: dict[Place, dict[str, str]] = defaultdict(dict)
        checks: dict[Place, list[str]] = defaultdict(list)
        for listed in self.columns:
            if name := names.get(place := (listed.schema, listed.table)):
                columns[place].append(_column(name, listed))
                formulas[place] |= {listed.name: listed.formula} if listed.formula else {}
        for schema, name, condition in self.checks:
            checks[schema, name].append(condition)

        def is_readable(place: Place, wanted: tuple[str, ...]) -> bool:
            return set(wanted) <= {column.name for column in columns[place]}

        keys = [key for key in self.keys if is_readable(key.place, key.columns)]
        primary_keys = {key.place: key.columns for key in keys if key.target is None}
        tables = {
            place: Table(
                names[place],
                tuple(columns[place]),
                primary_keys.get(place, ()),
                bool(table.is_view),
                table.comment or "",
                address=() if table.in_reach and names[place] == table.name else place,
                is_materialized=bool(table.is_materialized),
            )
            for table in self.tables
            if columns[place := (table.schema, table.name)]
        }
        foreign_keys = (
            ForeignKey(names[key.place], key.columns, names[key.target], key.target_columns)
            for key in keys
            if key.target and is_readable(key.target, key.target_columns)
        )
        declared = (with_declarations(t, checks[at], formulas[at]) for at, t in tables.items())
        return Catalog(tuple(declared), tuple(dict.fromkeys(foreign_keys)), dialect)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _column(table: str, listed: ListedColumn) -> Column:
    kinds = (holds for holds, start in _HOLDS_BY_TYPE if re.match(start, listed.type, re.I))
    return Column(
        table,
        listed.name,
        listed.type,
        Holds.TEXT if listed.choices else next(kinds, Holds.OTHER),
        nullable=bool(listed.nullable),
        comment=listed.comment or "",
        choices=tuple(listed.choices or ()),
    )
