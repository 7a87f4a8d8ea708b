"""Finds tables whose rows are not all to be counted: deleted rows, old versions, snapshots."""

from dataclasses import replace

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.profile import Form
from rosesql.catalog.schema import Column, Part, Table
from rosesql.indexing.samples import Sample, Samples

_AFFIXES = frozenset(
    "is at on date dt dttm time ts timestamp utc flag flg fl ind yn row record rec soft "
    "fivetran sdc ab cdc dbt".split()
)
_DELETED = ("deleted", "isdeleted", "discarded", "trashed")
_DELETED_FLAGS = (*_DELETED, "del", "delete", "deletion", "removed")
_CURRENT = ("current", "iscurrent", "curr", "cur", "latest", "currentversion")
_ENDS = ("validto", "validuntil", "effectiveto", "effectiveend", "effend", "effto")
VERSION_WORDS = frozenset({"valid", "effective", "eff", "version"})
_SNAPSHOTS = frozenset({"snapshot", "snap", "snpsht"})
_LEVELS = frozenset("balance bal inventory stock headcount onhand hand mrr arr position".split())
_SHARE_OF_A_FULL_GRID = 0.6


def with_row_facts(table: Table, samples: Samples) -> Table:
    seen = {c.name: samples.get((table.name, c.name), Sample()) for c in table.columns}
    current = _current(table, seen)
    snapshot = None if current else _snapshot(table, seen)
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
    flags = [c for c in table.columns if _is_flag(c, _DELETED_FLAGS)]
    dates = [c for c in table.columns if c.is_date and _core(c) in _DELETED]
    found = [*flags, *(column for column in dates if _has_gaps(column, seen[column.name]))]
    return found[0].name if found else None


def _current(table: Table, seen: dict[str, Sample]) -> str | None:
    """The current season is no version of the others, so a flag's name is not enough."""
    own = [singular(word) for word in table_words(table.name)]
    has_versions = any(
        name[-1] in ("id", "no", "number", "code", "key", "nk")
        and any(word.startswith(name[0]) for word in own)
        and not seen[column.name].all_differ
        for column in table.columns
        if len(name := words(column.name)) == 2 and seen[column.name].rows
    )
    is_dated = any(VERSION_WORDS.intersection(words(column.name)) for column in table.columns)
    flags = [c for c in table.columns if _is_flag(c, _CURRENT) and (has_versions or is_dated)]
    ends = [
        column
        for column in table.columns
        if column.is_date and _core(column) in _ENDS and _has_gaps(column, seen[column.name])
        if has_versions or column.name.lower().startswith("dbt")
    ]
    return next((column.name for column in (*flags, *ends)), None)


def _snapshot(table: Table, seen: dict[str, Sample]) -> str | None:
    dates = [column for column in table.columns if column.is_date]
    for column in dates:
        if _SNAPSHOTS.intersection(words(column.name)) or _core(column) in ("asof", "asofmonth"):
            return column.name
    name = {singular(word) for word in words(table.name)}
    measures = (column for column in table.columns if column.part is Part.MEASURE)
    has_levels = any(_LEVELS.intersection(words(column.name)[-1:]) for column in measures)
    if not (
        has_levels
        or name & _SNAPSHOTS
        or _LEVELS.intersection(map(singular, table_words(table.name)[-1:]))
    ):
        return None
    found = (c for c in dates if c.name in table.primary_key or _is_grid(c, table, seen))
    return next(
        (column.name for column in found), dates[0].name if dates and name & _SNAPSHOTS else None
    )


def _is_grid(date: Column, table: Table, seen: dict[str, Sample]) -> bool:
    """Whether much the same things come back at each date, once each."""
    dates, rows = len(seen[date.name].values), seen[date.name].rows
    things = [
        count
        for column in table.columns
        if column.part is not Part.MEASURE and not column.is_date
        if 1 < (count := len(seen[column.name].values)) < rows
    ]
    pairs = [one * other for at, one in enumerate(things) for other in things[:at]]
    sizes = (dates * count for count in (*things, *pairs))
    return 1 < dates < rows and any(_SHARE_OF_A_FULL_GRID * size <= rows <= size for size in sizes)
