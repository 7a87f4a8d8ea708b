"""Finds undeclared foreign keys of several columns, by their names and then in the data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table
from rosesql.indexing.reading import Reader, cell, first_rows, whole_table
from rosesql.state.query import Aggregate, Block, Comparison, Field, Shown, Source, Value

_PERIODS = frozenset({"year", "quarter", "month", "week", "day", "date", "dt", "period"})
_PROBES = 200
_SHARE_THAT_MUST_MATCH = 0.9


def with_compound_keys(catalog: Catalog, reader: Reader) -> Catalog:
    """A table with no key at all gets the one that is found to be pointed at."""
    holders: dict[str, set[str]] = defaultdict(set)
    for column in (column for table in catalog.stored for column in table.columns):
        holders[column.name.lower()].add(column.table)
    linked = {frozenset((key.table, key.target)) for key in catalog.foreign_keys}
    keys, identities = list[ForeignKey](), dict[str, tuple[str, ...]]()
    for target in catalog.stored:
        for columns in _possible_keys(target):
            names = tuple(column.name for column in columns)
            children = set.intersection(*(holders[name.lower()] for name in names)) - {target.name}
            if not children or not (target.primary_key or are_unique(columns, reader)):
                continue
            for child in sorted(children):
                own = list(filter(None, map(catalog[child].column, names)))
                pair = frozenset((child, target.name))
                if (
                    pair not in linked
                    and _may_point(own, target, catalog)
                    and _match(own, columns, reader)
                ):
                    linked.add(pair)
                    identities[target.name] = names
                    keys.append(
                        ForeignKey(child, tuple(c.name for c in own), target.name, names, False)
                    )
            break
    tables = (replace(t, primary_key=identities.get(t.name, t.primary_key)) for t in catalog.tables)
    return replace(catalog, tables=tuple(tables), foreign_keys=(*catalog.foreign_keys, *keys))


def _possible_keys(table: Table) -> list[list[Column]]:
    if table.primary_key:
        key = [column for name in table.primary_key if (column := table.column(name))]
        return [key] if len(key) > 1 else []
    leading = (list(table.columns[:count]) for count in (2, 3) if count < len(table.columns))
    return [columns for columns in leading if not any(column.unique for column in columns)]


def _may_point(own: Sequence[Column], target: Table, catalog: Catalog) -> bool:
    """Copies of one table are no parent and child, nor are two figures for each shop and year."""
    table = catalog[own[0].table]
    is_copy = [c.name for c in table.columns] == [c.name for c in target.columns]
    is_own_key = set(table.primary_key) == {column.name for column in own}
    are_shared = all(catalog.key_from(c) or _PERIODS.intersection(words(c.name)) for c in own)
    return not (is_copy or is_own_key or are_shared)


def are_unique(columns: Sequence[Column], reader: Reader) -> bool:
    repeats = Comparison(Aggregate("count"), ">", (Value(1),))
    groups = tuple(map(cell, columns))
    query = Block((Shown(Value(1)),), first_rows(columns), (), groups, (repeats,), limit=1)
    return (result := reader.read(query, 1)) is not None and not result.rows


def _match(own: Sequence[Column], targets: Sequence[Column], reader: Reader) -> bool:
    present = tuple(Comparison(cell(column), "is not", (Value(None),)) for column in own)
    shown = tuple(Shown(cell(column)) for column in own)
    probes = Block(shown, whole_table(own[0].table), present, limit=_PROBES)
    pairs = zip(own, targets, strict=True)
    on = tuple(Comparison(cell(other), "=", (Field("probes", one.name),)) for one, other in pairs)
    parent = Source(targets[0].table, targets[0].table, join="left", on=on)
    counts = (Shown(Aggregate("count")), Shown(Aggregate("count", cell(targets[0]))))
    result = reader.read(Block(counts, (Source("probes", query=probes), parent)), 1)
    rows, matched = result.rows[0] if result else (0, 0)
    return bool(rows and matched >= _SHARE_THAT_MUST_MATCH * rows)
