"""Finds tables whose rows are not all to be counted: deleted rows, old versions, snapshots."""

import re
from dataclasses import replace
from itertools import combinations
from math import prod

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.profile import Form
from rosesql.catalog.schema import Column, Part, Table
from rosesql.indexing.compound_keys import are_unique
from rosesql.indexing.reading import Reader
from rosesql.indexing.samples import Sample, Samples

_AFFIXES = frozenset(
    "is at on date dt dttm time ts timestamp utc flag flg fl ind yn row record rec soft "
    "fivetran sdc ab cdc dbt".split()
)
_DELETED = ("deleted", "isdeleted", "discarded", "trashed")
_DELETED_FLAGS = (*_DELETED, "del", "delete", "deletion", "removed", "delflg", "delflag", "delind")
_SAID_DELETED = re.compile(r"(?i)soft.?delet|deletion (flag|indicator)|marked \w+ delet")
_LIVE = ("active", "enabled", "valid", "live", "actv")
_CURRENT = ("current", "iscurrent", "curr", "cur", "latest", "currentversion")
_END = re.compile(r"(valid|eff|effective|scd)(to|until|end|thru)")
_KEYS = ("id", "no", "nbr", "number", "code", "cd", "key", "sk", "nk")
VERSION_WORDS = frozenset({"valid", "effective", "eff", "version"})
_SNAPSHOTS = frozenset({"snapshot", "snap", "snpsht"})
_LEVELS = frozenset("balance bal inventory stock headcount onhand hand mrr arr position".split())
_QUALIFIERS = frozenset("daily weekly monthly history level qty quantity amt amount cents".split())
_SHARE_OF_A_FULL_GRID = 0.25


def with_row_facts(table: Table, samples: Samples, reader: Reader) -> Table:
    seen = {c.name: samples.get((table.name, c.name), Sample()) for c in table.columns}
    current = _current(table, seen)
    snapshot = None if current else _snapshot(table, seen, reader)
    return replace(
        table, deleted_marker=_deleted(table, seen), current_marker=current, snapshot=snapshot
    )


def _core(column: Column) -> str:
    return "".join(word for word in words(column.name) if word not in _AFFIXES)


def _is_flag(column: Column, names: tuple[str, ...]) -> bool:
    return column.profile.form is Form.FLAG and _core(column) in names


def _has_gaps(column: Column, sample: Sample) -> bool:
    return sample.has_null or bool(column.profile.missing) or (column.nullable and not sample.rows)


def _deleted(table: Table, seen: dict[str, Sample]) -> str | None:
    """A table of deletions has the date on every row, and nothing to leave out."""
    said = [c for c in table.columns if _SAID_DELETED.search(c.comment)]
    flags = [c for c in table.columns if _is_flag(c, _DELETED_FLAGS)]
    flags += [c for c in said if c.profile.form is Form.FLAG and not _is_flag(c, _LIVE)]
    dates = [c for c in table.columns if c.is_date and (_core(c) in _DELETED or c in said)]
    found = [*flags, *(column for column in dates if _has_gaps(column, seen[column.name]))]
    return found[0].name if found else None


def _current(table: Table, seen: dict[str, Sample]) -> str | None:
    """The current season is no version of the others, so a flag's name is not enough."""
    own = [singular(word) for word in table_words(table.name)]
    # Behind a surrogate key, the key that repeats may have any name.
    is_dimension = words(table.columns[0].name)[-1:] in [("key",), ("sk",)]
    has_versions = any(
        name[-1] in _KEYS
        and (is_dimension or any(word.startswith(name[0]) for word in own))
        and not seen[column.name].all_differ
        for column in table.columns
        if len(name := words(column.name)) == 2 and seen[column.name].rows
    )
    is_dated = is_dimension or any(
        VERSION_WORDS.intersection(words(column.name)) for column in table.columns
    )
    flags = [c for c in table.columns if _is_flag(c, _CURRENT) and (has_versions or is_dated)]
    ends = [
        column
        for column in table.columns
        if column.is_date and _END.fullmatch(_core(column)) and _has_gaps(column, seen[column.name])
        if has_versions or column.name.lower().startswith("dbt")
    ]
    return next((column.name for column in (*flags, *ends)), None)


def _snapshot(table: Table, seen: dict[str, Sample], reader: Reader) -> str | None:
    dates = [column for column in table.columns if column.is_date]
    for column in dates:
        if _SNAPSHOTS.intersection(words(column.name)) or _core(column) in ("asof", "asofmonth"):
            return column.name
    is_named = not _SNAPSHOTS.isdisjoint(map(singular, words(table.name)))
    measures = (column.name for column in table.columns if column.part is Part.MEASURE)
    if not (is_named or any(map(_is_a_level, (table.name, *measures)))):
        return None
    found = (c for c in dates if c.name in table.primary_key or _is_grid(c, table, seen, reader))
    return next((column.name for column in found), dates[0].name if dates and is_named else None)


def _is_a_level(name: str) -> bool:
    rest = [word for word in table_words(name) if not _QUALIFIERS & {word, singular(word)}]
    return bool(rest) and singular(rest[-1]) in _LEVELS


def _is_grid(date: Column, table: Table, seen: dict[str, Sample], reader: Reader) -> bool:
    """Whether much the same things come back at each date, once each."""
    dates, rows = len(seen[date.name].values), seen[date.name].rows
    things = {
        column: count
        for column in table.columns
        if not column.is_date
        if column.part is not Part.MEASURE or set(_KEYS) & set(words(column.name)[-1:])
        if 1 < (count := len(seen[column.name].values)) < rows
    }
    sizes = {
        key: dates * prod(map(things.__getitem__, key))
        for count in (1, 2)
        for key in combinations(things, count)
    }
    keys = [key for key, size in sizes.items() if _SHARE_OF_A_FULL_GRID * size <= rows <= size]
    return 1 < dates <= rows / 2 and any(are_unique((date, *key), reader) for key in keys[:5])
