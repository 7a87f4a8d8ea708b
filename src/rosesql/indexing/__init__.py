"""What is learnt by reading a source."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rosesql.catalog.joins import JoinGraph
from rosesql.catalog.parts import assign_parts
from rosesql.catalog.schema import Catalog, ForeignKey
from rosesql.indexing.glossary import Glossary
from rosesql.indexing.glossary_joins import merge_joins
from rosesql.indexing.keys import infer_keys
from rosesql.indexing.samples import describe_column, read_samples
from rosesql.indexing.values import ValueIndex
from rosesql.sources.base import Source


@dataclass(frozen=True)
class Knowledge:
    catalog: Catalog
    graph: JoinGraph
    values: ValueIndex
    glossary: Glossary = field(default_factory=Glossary)


def study(source: Source, joins: Sequence[ForeignKey] = ()) -> Knowledge:
    catalog = source.catalog()
    samples = read_samples(source, catalog)
    tables = tuple(
        replace(t, columns=tuple(describe_column(c, t, samples) for c in t.columns))
        for t in catalog.tables
    )
    catalog = replace(catalog, tables=tables)
    keys = merge_joins(catalog, joins, infer_keys(catalog, samples))
    catalog = assign_parts(replace(catalog, foreign_keys=keys))
    return Knowledge(catalog, JoinGraph(catalog), ValueIndex(catalog, samples))
