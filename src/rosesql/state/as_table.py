"""Any query as a table that another can read."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.state.operations.labels import free_name
from rosesql.state.outputs import plain_names
from rosesql.state.query import Combination, Field, Query
from rosesql.state.stars import without_stars

PREVIOUS = "previous"
"""The source through which a follow-up reads the answer before it."""


def as_table(query: Query, catalog: Catalog) -> tuple[Query, list[str]]:
    """The query with a distinct, plain name on each column of its result, and those names."""
    return _named(without_stars(query, catalog))


def _named(query: Query) -> tuple[Query, list[str]]:
    if isinstance(query, Combination):
        left, names = _named(query.left)
        return replace(query, left=left), names
    taken, wanted = [item.label for item in query.shown if item.label], []
    for item in query.shown:
        wanted.append(item.label or free_name(item.expression, taken))
        taken.append(wanted[-1])
    names = plain_names(wanted)
    shown = tuple(
        replace(item, label=None)
        if isinstance(item.expression, Field) and item.expression.column == name
        else replace(item, label=name)
        for item, name in zip(query.shown, names, strict=True)
    )
    return replace(query, shown=shown), names
