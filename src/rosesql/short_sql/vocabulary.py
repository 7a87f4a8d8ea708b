"""Every name that short SQL may use in one turn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from rosesql.catalog.joins import JoinGraph
from rosesql.catalog.schema import Catalog
from rosesql.short_sql.handles import Handles, handle_of
from rosesql.state.query import Expression, Field, Query
from rosesql.state.tree import find


@dataclass(frozen=True)
class Vocabulary:
    catalog: Catalog
    graph: JoinGraph
    handles: Handles
    today: date
    terms: Mapping[str, Expression] = field(default_factory=dict)
    """Metrics and named filters, by handle. They are written like columns."""
    focus: tuple[str, ...] = ()
    """The tables in which to look first for a column that has no table before it."""
    previous: tuple[Query, list[str]] | None = None
    """What the table `previous` stands for, and its columns."""


def terms_of(defined: Iterable[tuple[str, Expression]], handles: Handles) -> dict[str, Expression]:
    """A metric called "total" must leave that name to the column that it adds up."""
    terms = {}
    for phrase, expression in defined:
        handle = handle_of(phrase)
        is_taken = any(handles.find_column(f.source, handle) for f in find(Field, expression))
        terms[f"{handle}_term" if is_taken else handle] = expression
    return terms
