"""Finds the fields inside JSON columns, and samples them as if they were columns."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rosesql.catalog.profile import Form, Profile
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing.reading import Reader, cell, whole_table
from rosesql.indexing.samples import Sample, Samples, sample_columns
from rosesql.state.converting import JSON_KEY
from rosesql.state.query import Block, Comparison, Shown, Value

_DOCUMENTS = 1000
_MOST_FIELDS = 30
_DEEPEST = 3


def with_json_fields(catalog: Catalog, samples: Samples, reader: Reader) -> Catalog:
    """Adds to `samples` those of the fields."""
    sampled = {table.name for table in catalog.stored}
    tables = (_opened(t, samples, reader) if t.name in sampled else t for t in catalog.tables)
    return replace(catalog, tables=tuple(tables))


def _opened(table: Table, samples: Samples, reader: Reader) -> Table:
    for holder in table.columns:
        is_typed = holder.type.lower() in ("json", "jsonb")
        if not (is_typed or samples.get((table.name, holder.name), Sample()).is_json):
            continue
        fields: dict[str, Column] = {}
        for keys in _paths(holder, reader):
            names = ("_".join(keys), "_".join((holder.name, *keys)))
            if name := next(
                (n for n in names if not (table.column(n) or n.lower() in fields)), None
            ):
                profile = Profile(inside=(holder.name, *keys))
                fields[name.lower()] = Column(table.name, name, profile=profile)
        found = sample_columns(list(fields.values()), reader)
        samples.update({(table.name, field.name): sample for field, sample in found.items()})
        columns = tuple(
            replace(c, profile=Profile(Form.JSON)) if c is holder and found else c
            for c in table.columns
        )
        described = (_described(field, sample) for field, sample in found.items())
        table = replace(table, columns=columns, json_fields=(*table.json_fields, *described))
    return table


def _described(field: Column, sample: Sample) -> Column:
    field = replace(field, holds=sample.holds or Holds.TEXT, repeats=sample.repeats)
    part = Part.MEASURE if field.is_numeric else Part.CATEGORY if sample.repeats else Part.DETAIL
    return replace(field, part=part)


def _paths(holder: Column, reader: Reader) -> list[tuple[str, ...]]:
    present = Comparison(cell(holder), "is not", (Value(None),))
    query = Block((Shown(cell(holder)),), whole_table(holder.table), (present,), limit=_DOCUMENTS)
    result, counts = reader.read(query, _DOCUMENTS), Counter[tuple[str, ...]]()
    for (document,) in result.rows if result else ():
        try:
            counts.update(_leaves(json.loads(document) if isinstance(document, str) else document))
        except (ValueError, RecursionError):
            continue
    return [keys for keys, _ in counts.most_common(_MOST_FIELDS)]


def _leaves(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict) and len(keys) < _DEEPEST:
        for key in filter(JSON_KEY.fullmatch, value):
            yield from _leaves(value[key], (*keys, key))
    elif keys and isinstance(value, str | int | float):
        yield keys
