"""What is learnt by reading a source."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from rosesql.catalog.joins import JoinGraph
from rosesql.catalog.parts import assign_parts
from rosesql.catalog.schema import Catalog, ForeignKey
from rosesql.errors import QueryError
from rosesql.indexing.cache import remembered
from rosesql.indexing.compound_keys import with_compound_keys
from rosesql.indexing.glossary import Glossary
from rosesql.indexing.glossary_joins import merge_joins
from rosesql.indexing.json_fields import with_json_fields
from rosesql.indexing.keys import CHECKING_SECONDS, infer_keys
from rosesql.indexing.lookup import Lookup
from rosesql.indexing.profiling import profiled, unprofiled
from rosesql.indexing.progress import Progress
from rosesql.indexing.reading import Reader
from rosesql.indexing.samples import Sample, Samples, describe_column, read_samples
from rosesql.indexing.values import Spellings, ValueIndex, index_spellings
from rosesql.sources.base import Source


@dataclass(frozen=True)
class Knowledge:
    catalog: Catalog
    graph: JoinGraph
    values: ValueIndex
    lookup: Lookup
    glossary: Glossary = field(default_factory=Glossary)

    def with_catalog(self, catalog: Catalog, source: Source) -> "Knowledge":
        """`catalog` has the same columns, with other facts about them."""
        values = self.values.with_catalog(catalog)
        return Knowledge(catalog, JoinGraph(catalog), values, Lookup(source, catalog, values))


class _Index(msgspec.Struct, frozen=True):
    catalog: Catalog
    samples: list[tuple[tuple[str, str], Sample]]
    spellings: Spellings


def study(source: Source, joins: Sequence[ForeignKey] = (), profile: bool = True) -> Knowledge:
    """From the rows as they are now. Nothing is saved."""
    return _knowledge(source, _build(source, source.catalog(), joins, profile))


def recall(source: Source, declared: Catalog, joins: Sequence[ForeignKey]) -> Knowledge:
    """Like `study`, through the cache. Values are saved, so `declared` must hold nothing hidden."""
    # The fingerprint comes first, so that a change while indexing makes the cache stale.
    fingerprint = source.fingerprint()
    version = (fingerprint, msgspec.json.encode(declared), tuple(joins)) if fingerprint else None
    build = partial(_build, source, declared, joins)
    return _knowledge(source, remembered(source.location, version, _Index, build))


def _knowledge(source: Source, index: _Index) -> Knowledge:
    catalog = index.catalog
    values = ValueIndex(catalog, dict(index.samples), index.spellings)
    return Knowledge(catalog, JoinGraph(catalog), values, Lookup(source, catalog, values))


def _build(
    source: Source, catalog: Catalog, joins: Sequence[ForeignKey], profile: bool = True
) -> _Index:
    with Progress() as progress:
        samples = read_samples(source, catalog, progress)
        catalog = _described(catalog, samples)
        progress.step = "keys"
        inferred = infer_keys(catalog, samples, Reader(source, catalog, CHECKING_SECONDS))
        catalog = _with_unique_targets(catalog, inferred, samples)
        catalog = replace(catalog, foreign_keys=merge_joins(catalog, joins, inferred))
        reader = Reader(source, catalog, CHECKING_SECONDS)
        catalog = assign_parts(with_compound_keys(catalog, reader))
        if not profile:
            return _Index(
                unprofiled(catalog), [*samples.items()], index_spellings(catalog, samples)
            )
        progress.step = "stored forms"
        reader = Reader(source, catalog, CHECKING_SECONDS)
        views: Mapping[str, str] = {}
        with suppress(QueryError):  # An account may read views, and not their definitions.
            views = source.view_definitions() if catalog.stored != catalog.tables else {}
        catalog = profiled(with_json_fields(catalog, samples, reader), samples, reader, views)
        progress.step = "values"
        return _Index(catalog, list(samples.items()), index_spellings(catalog, samples))


def _described(catalog: Catalog, samples: Samples) -> Catalog:
    tables = tuple(
        replace(t, columns=tuple(describe_column(c, t, samples) for c in t.columns))
        for t in catalog.tables
    )
    return replace(catalog, tables=tables)


def _with_unique_targets(catalog: Catalog, keys: Sequence[ForeignKey], samples: Samples) -> Catalog:
    """In a large table, it is the key's check that shows a column to be unique."""
    targets = {(key.target, key.target_columns[0]) for key in keys}
    shown = {place for place in targets if samples[place].all_differ}
    tables = tuple(
        replace(
            t,
            columns=tuple(
                replace(c, unique=True) if (c.table, c.name) in shown else c for c in t.columns
            ),
        )
        for t in catalog.tables
    )
    return replace(catalog, tables=tables)
