"""Adds a glossary's joins to the keys that were declared or inferred."""

from collections.abc import Sequence

from rosesql.catalog.schema import Catalog, ForeignKey


def merge_joins(
    catalog: Catalog, joins: Sequence[ForeignKey], inferred: Sequence[ForeignKey]
) -> tuple[ForeignKey, ...]:
    """A join replaces an inferred key on the same column."""
    known = {_sides(key) for key in (*catalog.foreign_keys, *inferred)}
    stated = [_oriented(join, catalog, known) for join in joins]
    taken = {(key.table, column) for key in stated for column in key.columns}
    kept = (key for key in inferred if taken.isdisjoint((key.table, c) for c in key.columns))
    return tuple(dict.fromkeys((*catalog.foreign_keys, *stated, *kept)))


def _oriented(join: ForeignKey, catalog: Catalog, known: set[tuple[object, ...]]) -> ForeignKey:
    """People write either side first, but a key points from the many to the one."""
    turned = ForeignKey(join.target, join.target_columns, join.table, join.columns)
    is_backward = _points_at_one(turned, catalog) and not _points_at_one(join, catalog)
    return (
        turned if _sides(join) not in known and (is_backward or _sides(turned) in known) else join
    )


def _points_at_one(key: ForeignKey, catalog: Catalog) -> bool:
    table = catalog[key.target]
    is_primary = set(table.primary_key) == set(key.target_columns)
    return is_primary or any(c.unique for c in table.columns if c.name in key.target_columns)


def _sides(key: ForeignKey) -> tuple[object, ...]:
    return key.table, key.columns, key.target, key.target_columns
