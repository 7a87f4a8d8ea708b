"""Reads a bounded sample of each table, and what it says about each column."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice

import msgspec

from rosesql.catalog.profile import Plain
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing import reading
from rosesql.indexing.cells import are_years, holds, plain
from rosesql.indexing.progress import Progress
from rosesql.indexing.reading import Reader, clipped, first_rows, whole_table
from rosesql.sources.base import Source
from rosesql.state.query import Aggregate, Block, Shown

SAMPLED_ROWS = 100_000
SAMPLED_CELLS = 1_000_000
VALUES_PER_COLUMN = 10_000
VALUES_IN_ALL = 400_000
SAMPLING_SECONDS = 120
SCANNING_SECONDS = 8

_MOST_CATEGORIES = 300
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_OPAQUE_TYPE = re.compile(
    r"blob|bytea|binary|^(json|xml|geo|(array|map|row|struct|list|vector)\b)|\]$", re.IGNORECASE
)


class Sample(msgspec.Struct, frozen=True, array_like=True, gc=False):
    values: tuple[Plain, ...] = ()
    """Commonest first."""
    complete: bool = False
    """Whether the column has no other value that is short enough to index."""
    whole: bool = False
    """Whether every row was read. What follows is about the rows that were."""
    rows: int = 0
    has_null: bool = False
    all_differ: bool = False
    repeats: bool = False
    holds: Holds | None = None
    is_json: bool = False


Samples = dict[tuple[str, str], Sample]


def read_samples(source: Source, catalog: Catalog, progress: Progress) -> Samples:
    """Views are left out, if there are tables, because even their first row can take minutes."""
    samples: Samples = {}
    reader, held, most = Reader(source, catalog, SAMPLING_SECONDS), 0, VALUES_PER_COLUMN
    for number, table in enumerate(catalog.indexed, 1):
        progress.step = f"table {number:,} of {len(catalog.indexed):,}"
        columns = [c for c in table.columns if c.choices or not _OPAQUE_TYPE.search(c.type)]
        for column, sample in sample_columns(columns, reader).items():
            samples[table.name, column.name] = kept = _cut(sample, most)
            held += len(kept.values)
        # Columns with many values give way, so that categories stay whole.
        while held > VALUES_IN_ALL:
            most = most * 3 // 4
            samples = {place: _cut(sample, most) for place, sample in samples.items()}
            held = sum(len(sample.values) for sample in samples.values())
    progress.step = "the categories of large tables"
    _complete_categories(samples, catalog, Reader(source, catalog, SCANNING_SECONDS), most)
    for column in (c for table in catalog.tables for c in table.columns if c.choices):
        sample = samples.get((column.table, column.name), Sample())
        samples[column.table, column.name] = with_values(sample, column.choices, complete=True)
    return samples


def describe_column(column: Column, table: Table, samples: Samples) -> Column:
    sample = samples.get((table.name, column.name), Sample())
    return replace(
        column,
        holds=Holds.TEXT if column.choices else sample.holds or column.holds,
        part=Part.TIME if are_years(sample.values) else column.part,
        unique=table.primary_key == (column.name,) or (sample.whole and sample.all_differ),
        repeats=sample.repeats or bool(column.choices),
    )


def sample_columns(columns: list[Column], reader: Reader) -> dict[Column, Sample]:
    """One query for all. If that fails, halving finds the columns that can be read."""
    if not columns or reader.is_spent:
        return {}
    most = min(SAMPLED_ROWS, SAMPLED_CELLS // len(columns))
    shown = tuple(Shown(clipped(column)) for column in columns)
    result = reader.read(Block(shown, whole_table(columns[0].table), limit=most + 1), most)
    if result is None:
        halves = (columns[: len(columns) // 2], columns[len(columns) // 2 :])
        found = [sample_columns(half, reader) for half in halves if len(columns) > 1]
        return {column: sample for half in found for column, sample in half.items()}
    return {
        column: _summarise([row[index] for row in result.rows], not result.truncated)
        for index, column in enumerate(columns)
    }


def _summarise(cells: list[object], whole: bool) -> Sample:
    if not all(issubclass(kind, Hashable) for kind in set(map(type, cells))):
        return Sample((), True, whole, len(cells), None in cells, holds=Holds.OTHER)
    counts = Counter(cells)
    has_null = bool(counts.pop(None, 0))
    rows = {value: n for cell, n in counts.items() if (value := plain(cell)) is not None}
    # Ties go by value, so that the order in which an engine gives its rows does not matter.
    order = sorted(rows, key=lambda v: (rows[v], isinstance(v, str), v), reverse=True)
    return Sample(
        tuple(order),
        complete=whole,
        whole=whole,
        rows=len(cells),
        has_null=has_null,
        all_differ=0 < len(rows) == counts.total(),
        repeats=0 < len(rows) <= min(0.7 * sum(rows.values()), _MOST_CATEGORIES),
        holds=holds(counts),
        is_json=any(isinstance(c, str) and _JSON_OBJECT.match(c) for c in islice(counts, 5)),
    )


def _complete_categories(samples: Samples, catalog: Catalog, reader: Reader, most: int) -> None:
    """The first rows of a sorted table show one region of many, so the engine lists the rest."""
    room = VALUES_IN_ALL - sum(len(sample.values) for sample in samples.values())
    for table in catalog.indexed:
        is_scanned_whole = None
        for column in table.columns:
            sample = samples.get((table.name, column.name))
            if not sample or column.choices or not _may_hide_categories(column, sample):
                continue
            if is_scanned_whole is None:
                is_scanned_whole = _fits_a_scan(column, reader)
            limit = min(most, room)
            query = Block((Shown(clipped(column)),), first_rows([column]), limit=limit + 1)
            if found := reader.read(msgspec.structs.replace(query, distinct=True), limit):
                more = _summarise([row[0] for row in found.rows], whole=False)
                fuller = with_values(sample, more.values, is_scanned_whole and not found.truncated)
                fuller = msgspec.structs.replace(
                    fuller, holds=holds(fuller.values) if more.holds != sample.holds else more.holds
                )
                samples[table.name, column.name] = fuller
                room -= len(fuller.values) - len(sample.values)


def _may_hide_categories(column: Column, sample: Sample) -> bool:
    if sample.whole or not (sample.repeats or not sample.values):
        return False
    is_flag = set(sample.values) <= {0, 1} and sample.holds is not None
    return is_flag or (sample.holds or column.holds) is Holds.TEXT


def _fits_a_scan(column: Column, reader: Reader) -> bool:
    counted = reader.read(Block((Shown(Aggregate("count")),), first_rows([column])), 1)
    return counted is not None and bool(counted.rows[0][0] < reading.SCANNED_ROWS)


def with_values(sample: Sample, values: Iterable[Plain], complete: bool) -> Sample:
    every = tuple(dict.fromkeys((*sample.values, *values)))
    return msgspec.structs.replace(sample, values=every, complete=complete)


def _cut(sample: Sample, most: int) -> Sample:
    if len(sample.values) <= most:
        return sample
    return msgspec.structs.replace(sample, values=sample.values[:most], complete=False)
