"""Finds the names that mean nearly what a word does: "company" for organizations."""

from dataclasses import replace
from functools import lru_cache

from rosesql.catalog.names import singular, spoken, table_words
from rosesql.catalog.schema import Catalog, Column
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose
from rosesql.linking.relevance import WIDE
from rosesql.models.embedder import Vectors, load_embedder

# Below this, most pairs only share a topic.
_ALIKE = 0.63
_MOST_COLUMNS = 300


def with_alike_names(links: Links, catalog: Catalog) -> Links:
    if not links.all(Loose):
        return links
    tables = [catalog[name] for name in links.relevant[:WIDE]] or catalog.stored[:WIDE]
    subjects: dict[str | Column, str] = {
        table.name: " ".join(map(singular, table_words(table.name))) for table in tables
    }
    columns = [column for table in tables for column in table.columns][:_MOST_COLUMNS]
    subjects |= {column: spoken(column.name) for column in columns}
    mentions = (_with_alike(m, subjects) if isinstance(m, Loose) else m for m in links.mentions)
    return replace(links, mentions=tuple(mentions))


def _with_alike(loose: Loose, subjects: dict[str | Column, str]) -> Loose:
    said = _vector(loose.noun)
    alike = (subject for subject, name in subjects.items() if _vector(name) @ said >= _ALIKE)
    return replace(loose, alike=tuple(alike))


@lru_cache(maxsize=5000)
def _vector(text: str) -> Vectors:
    return load_embedder().embed([text]).reshape(-1)
